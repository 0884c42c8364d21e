import { parseDocument } from "yaml";
import * as z from "zod";
import { lowerAccess } from "../host/access";
import { commonFolders } from "../host/locations";
import { type AgentConfig, agentSectionSchema, type Config } from "./schema";

const sectionSchema = z.record(z.string(), z.unknown());
const listSchema = z.array(z.coerce.string());

/** The last good config, less each right that a broken file can be seen to take away. */
export function withoutRevokedRights(
  last: Config,
  brokenText: string,
  absolute: (path: string) => string,
): Config {
  const file = sectionOf(bestReading(brokenText));
  const agents = last.agents.map((agent) => {
    const section = sectionOf(sectionOf(file?.agents)?.[agent.name]);
    return section ? narrowedTo(section, agent, absolute) : agent;
  });
  if (!last.mattermost) return { ...last, agents };

  // Where the list cannot be made out, a user stays only if the file still names them.
  const listed = listSchema.safeParse(sectionOf(file?.mattermost)?.allowed_users).data;
  const words = (listed?.join(" ") ?? brokenText.replace(/(^|\s)#.*/g, "")).split(/[^\w.-]+/);
  const allowed = last.mattermost.allowed_users.filter((user) =>
    words.includes(user.replace(/^@/, "")),
  );
  return { ...last, agents, mattermost: { ...last.mattermost, allowed_users: allowed } };
}

function narrowedTo(
  section: Record<string, unknown>,
  agent: AgentConfig,
  absolute: (path: string) => string,
): AgentConfig {
  const written = agentSectionSchema.shape.access.safeParse(section.access).data;
  const listed = (key: "roots" | "readable") =>
    listSchema.safeParse(section[key] ?? []).data?.map(absolute) ?? agent[key];
  return {
    ...agent,
    // A misspelt level may well be the lowest.
    access: lowerAccess(agent.access, written ?? "read-only"),
    roots: commonFolders(agent.roots, listed("roots")),
    readable: agent.readable.filter((path) => listed("readable").includes(path)),
  };
}

function bestReading(text: string): unknown {
  try {
    return parseDocument(text, { merge: true, uniqueKeys: false, logLevel: "silent" }).toJS();
  } catch {
    return undefined;
  }
}

function sectionOf(value: unknown): Record<string, unknown> | undefined {
  return sectionSchema.safeParse(value).data;
}
