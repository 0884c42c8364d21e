import { configWith, envFileWith, saveSettingsFile } from "../../config/edit";
import { mattermostSectionSchema } from "../../config/schema";
import { messageOf } from "../../host/errors";
import { BridgeError, invalidInput } from "../../protocol/errors";
import type { mattermostMethods } from "../../protocol/mattermost-api";
import type { ParsedParamsOf, ResultOf } from "../../protocol/method";
import type { Services } from "./context";
import { findPeople, normalEntry, unknownEntries } from "./inbound/people";
import { Client } from "./server/client";
import { isRefusal, ServerError } from "./server/errors";
import { checkedToken, type Credentials } from "./server/http";

type Host = Pick<Services, "clock" | "config" | "paths" | "env">;
type Methods = typeof mattermostMethods;

/** Tries an address and a token on a client of their own, so the live connection is not touched. */
export function checkAccount(
  { clock, config }: Host,
  typed: Credentials,
): Promise<ResultOf<Methods["check"]>> {
  return withServer(clock, typed, async (client, { url }) => {
    const { username, is_bot } = await client.me();
    const saved = config.current().mattermost;
    // The same name on another server is another person.
    const allowedUsers = saved?.url === url ? saved.allowed_users : [];
    return { url, bot: username, isBot: is_bot, allowedUsers };
  });
}

/** Writes nothing unless the server accepts the token and knows each of the people. */
export async function saveAccount(
  { clock, config, paths, env }: Host,
  request: ParsedParamsOf<Methods["connect"]>,
): Promise<void> {
  const users = [...new Set(request.allowedUsers.map(normalEntry))];
  const { url, token } = await withServer(clock, request, async (client, credentials) => {
    await client.me();
    const unknown = unknownEntries(users, await findPeople(client, users));
    if (unknown.length === 0) return credentials;
    const message = `No person on this server is named ${unknown.join(" or ")}. Give user names, as in an @mention.`;
    throw new BridgeError("not_found", message);
  });

  // All in one step, so that the live connection never pairs one server with another's token.
  config.reload();
  const variables = envFileWith(paths.envFile, "MATTERMOST_TOKEN", token);
  const settings = configWith(config.path, [
    [["mattermost", "url"], url],
    [["mattermost", "allowed_users"], users],
  ]);
  saveSettingsFile(config.path, settings);
  saveSettingsFile(paths.envFile, variables, 0o600);
  env.MATTERMOST_TOKEN = token;
  config.reload();
}

async function withServer<Result>(
  clock: Host["clock"],
  typed: Credentials,
  use: (client: Client, credentials: Credentials) => Promise<Result>,
): Promise<Result> {
  const address = mattermostSectionSchema.shape.url.safeParse(typed.url.trim());
  if (!address.success) {
    const problem = address.error.issues[0]?.message ?? "is wrong.";
    throw invalidInput(`The address ${problem}`);
  }
  const credentials = { url: address.data, token: checkedToken(typed.token, "That") };
  const client = new Client(clock, () => credentials);
  try {
    return await use(client, credentials);
  } catch (error) {
    throw error instanceof ServerError ? explained(error, credentials.url) : error;
  } finally {
    client.close();
  }
}

function explained(error: ServerError, url: string): BridgeError {
  if (error.status === 401) {
    const message = "The server does not accept this token. Copy the token itself, not its id.";
    return new BridgeError("unauthorized", message);
  }
  const cause = messageOf(error);
  const message =
    error.isRedirect || isRefusal(error)
      ? `No Mattermost API is at ${url}: ${cause}. Give the site's own address, without a team or channel.`
      : `${url} cannot be reached as a Mattermost server: ${cause}.`;
  return invalidInput(message);
}
