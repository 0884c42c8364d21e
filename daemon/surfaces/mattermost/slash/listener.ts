import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import * as z from "zod";
import { messageOf } from "../../../host/errors";
import { readUpTo } from "../../../host/streams";
import type { Context } from "../context";
import { idSchema } from "../server/wire";
import { renderPosts } from "../text/split";
import type { SlashRegistry } from "./registry";

const MAX_BODY_BYTES = 2 ** 20;
const MAX_CONNECTIONS = 100;
const REQUEST_TIMEOUT_MS = 10_000;
const REPLY_CHARS = 16_000;

const invocationSchema = z.object({
  user_id: idSchema,
  channel_id: idSchema,
  // Older servers never send it.
  root_id: idSchema.or(z.literal("")).default(""),
  text: z.string().default(""),
});
export type Invocation = z.infer<typeof invocationSchema> & { trigger: string };

/** The only port that the bridge ever opens, and only if slash commands are configured. */
export class SlashListener {
  private readonly server = createServer(
    { requestTimeout: REQUEST_TIMEOUT_MS, headersTimeout: REQUEST_TIMEOUT_MS },
    (request, response) => void this.answer(request, response).catch(() => response.destroy()),
  );

  constructor(
    private readonly context: Context,
    private readonly registry: SlashRegistry,
    private readonly run: (invocation: Invocation) => Promise<string>,
  ) {
    this.server.maxConnections = MAX_CONNECTIONS;
  }

  /** A port that is taken shows in `status`, and leaves the rest of the chat working. */
  async open(): Promise<void> {
    const { settings, problems } = this.context;
    const address = settings().slash_commands;
    problems.setCondition("listener", undefined);
    if (!address) return;
    try {
      await once(this.server.listen(address.port, address.host), "listening");
    } catch (error) {
      const fix = "Change mattermost.slash_commands, then run `agent-bridge mattermost reconnect`.";
      problems.setCondition(
        "listener",
        `Slash commands cannot arrive: ${messageOf(error)}. ${fix}`,
      );
    }
  }

  async close(): Promise<void> {
    if (!this.server.listening) return;
    const closed = once(this.server.close(), "close");
    this.server.closeAllConnections();
    await closed;
  }

  private async answer(request: IncomingMessage, response: ServerResponse) {
    const refuse = (status: number) => response.writeHead(status, { connection: "close" }).end();
    if (request.method !== "POST") return refuse(405);
    if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) return refuse(413);
    const body = await readUpTo(MAX_BODY_BYTES, request);
    if (body === undefined) return refuse(413);
    const form = new URLSearchParams(body.toString());
    const trigger = this.registry.triggerOf(form.get("token") ?? "");
    if (trigger === undefined) return refuse(401);
    const invocation = invocationSchema.safeParse(Object.fromEntries(form)).data;
    if (!invocation) return refuse(400);

    const [text] = renderPosts(await this.run({ ...invocation, trigger }), REPLY_CHARS);
    const reply = { response_type: "ephemeral", text, props: { unsafe_links: "true" } };
    // Without the last field, the server would read <!channel> as a mention.
    const json = JSON.stringify({ ...reply, skip_slack_parsing: true });
    return response.writeHead(200, { "content-type": "application/json" }).end(json);
  }
}
