// Claude Code has no call that lists or reads sessions, so its files are read, and never written.
import { readdir, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import * as z from "zod";
import { agentFolders } from "../../host/agent-folders";
import type { StoredSession } from "../../protocol/stored-session";
import { jsonLinesAt, type Utterance } from "../harness/transcript";

const GLANCE_BYTES = 128 * 1024;
const MAX_FILES_GLANCED_AT = 1000;
/** What Claude Code itself writes in the user's name. */
const NOT_TYPED = /^(<(local-command|bash-std|task-notification|system-reminder)|\[Request interr)/;

/** Commands that are no part of the conversation. A copy is begun with the last. */
const SAYS_NOTHING = ["/exit", "/usage", "/cost"];

const textsSchema = z.union([
  z.string().transform((text) => [text]),
  z
    .array(z.object({ text: z.string().optional() }))
    .transform((blocks) => blocks.flatMap(({ text }) => text ?? [])),
]);

const entrySchema = z.object({
  type: z.string(),
  uuid: z.string(),
  timestamp: z.string().transform(Date.parse).pipe(z.number()),
  isMeta: z.literal(false).optional(),
  isSidechain: z.literal(false).optional(),
  isCompactSummary: z.literal(false).optional(),
  message: z.object({ model: z.string().optional(), content: textsSchema }).optional(),
  /** Words that were typed while a turn ran. */
  attachment: z
    .object({ type: z.literal("queued_command"), prompt: textsSchema })
    .optional()
    .catch(undefined),
});

const labelsSchema = z.object({
  cwd: z.string().optional(),
  entrypoint: z.string().optional(),
  customTitle: z.string().optional(),
  aiTitle: z.string().optional(),
  lastPrompt: z.string().optional(),
});

export interface SessionFile {
  id: string;
  path: string;
  bytes: number;
  updatedAt: number;
}

export function utterancesIn(values: unknown[]): Utterance[] {
  const entries = values.flatMap((value) => entrySchema.safeParse(value).data ?? []);
  // Compacting may write an entry a second time.
  const distinct = new Map(entries.map((entry) => [entry.uuid, entry])).values();
  return [...distinct].flatMap(({ type, timestamp: at, message, attachment }): Utterance[] => {
    const texts = (message?.content ?? attachment?.prompt ?? []).map((text) => text.trim());
    if (type === "assistant") {
      const isModels = message?.model !== "<synthetic>";
      return isModels ? [{ speaker: "agent", text: texts.join("\n\n"), at }] : [];
    }
    const typed = texts.filter((text) => !NOT_TYPED.test(text)).map(asTyped);
    return [{ speaker: "user", text: typed.join("\n\n"), at }];
  });
}

/** A command is stored in tags. */
function asTyped(text: string): string {
  if (!/^<(command-|bash-input)/.test(text)) return text;
  const inTag = (tag: string) => new RegExp(`<${tag}>([^]*?)</${tag}>`).exec(text)?.[1] ?? "";
  const name = inTag("command-name");
  if (SAYS_NOTHING.includes(name)) return "";
  return name ? `${name} ${inTag("command-args")}`.trim() : `!${inTag("bash-input")}`;
}

export async function findSessionFile(id: string): Promise<SessionFile | undefined> {
  return (await sessionFiles((found) => found === id))[0];
}

/** Those that a person began, as in Claude Code's own list. Programs' sessions are left out. */
export async function recentSessions(limit: number): Promise<StoredSession[]> {
  const files = await sessionFiles((id) => z.uuid().safeParse(id).success);
  const sessions: StoredSession[] = [];
  for (const file of files.slice(0, MAX_FILES_GLANCED_AT)) {
    const session = await glanceAt(file).catch(() => undefined);
    if (session) sessions.push(session);
    if (sessions.length === limit) break;
  }
  return sessions;
}

/** The latest first. */
async function sessionFiles(isWanted: (id: string) => boolean): Promise<SessionFile[]> {
  const projects = join(agentFolders().claude, "projects");
  const pathsIn = async (folder: string) =>
    (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
  const paths = (await Promise.all((await pathsIn(projects)).map(pathsIn))).flat();
  const files = paths.map(async (path) => {
    const id = basename(path, ".jsonl");
    if (!path.endsWith(".jsonl") || !isWanted(id)) return [];
    const found = await stat(path).catch(() => undefined);
    return found?.isFile() ? { id, path, bytes: found.size, updatedAt: found.mtimeMs } : [];
  });
  return (await Promise.all(files)).flat().sort((a, b) => b.updatedAt - a.updatedAt);
}

async function glanceAt({ id, path, updatedAt }: SessionFile): Promise<StoredSession | undefined> {
  const labelsIn = (values: unknown[]) =>
    values.flatMap((value) => labelsSchema.safeParse(value).data ?? []);
  const isPrograms = (labels: z.infer<typeof labelsSchema>[]) =>
    labels.find(({ entrypoint }) => entrypoint)?.entrypoint?.startsWith("sdk");

  const start = await jsonLinesAt(path, "start", GLANCE_BYTES);
  const first = labelsIn(start.values);
  if (isPrograms(first)) return undefined;
  const end = start.isWhole ? [] : (await jsonLinesAt(path, "end", GLANCE_BYTES)).values;
  const labels = [...first, ...labelsIn(end)];
  const latest = (name: "customTitle" | "aiTitle" | "lastPrompt") =>
    labels.findLast((label) => label[name])?.[name];

  const opening = utterancesIn(start.values).find(
    ({ speaker, text }) => speaker === "user" && /^[^/]/.test(text),
  );
  const title = latest("customTitle") ?? latest("aiTitle") ?? opening?.text ?? latest("lastPrompt");
  const cwd = labels.find((label) => label.cwd)?.cwd;
  return title && cwd && !isPrograms(labels) ? { id, title, cwd, updatedAt } : undefined;
}
