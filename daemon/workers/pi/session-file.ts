import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import { AgentFailure } from "../../host/agent-failure";
import { parseJson, textOf } from "../../host/read";
import type { SessionSpec } from "../../protocol/turn";
import { requireFolder } from "../harness/children";

const resumeSchema = z.object({ file: z.uuid() });
const headerSchema = z.looseObject({ type: z.literal("session"), cwd: z.string() });
const modelEntrySchema = z.union([
  z.object({ type: z.literal("model_change"), provider: z.string() }),
  z.object({ message: z.object({ provider: z.string() }) }).transform(({ message }) => message),
]);

export interface SessionFile {
  path: string;
  resume: z.infer<typeof resumeSchema>;
}

export function sessionLost(): AgentFailure {
  return new AgentFailure({ code: "session_lost", message: "Pi no longer has this session." });
}

export function sessionFileOf(dataDir: string, stored: SessionSpec["resume"]): SessionFile {
  const resume = resumeSchema.safeParse(stored).data;
  if (!resume) throw sessionLost();
  return { path: join(dataDir, "sessions", `${resume.file}.jsonl`), resume };
}

/** The file to give Pi, made ready for the session's folder. No process may have it open. */
export async function prepareSessionFile(dataDir: string, session: SessionSpec) {
  requireFolder(session.cwd);
  const isNew = session.resume === undefined;
  const file = sessionFileOf(dataDir, isNew ? { file: randomUUID() } : session.resume);
  if (isNew) await mkdir(dirname(file.path), { recursive: true, mode: 0o700 });
  else await moveTo(session.cwd, file.path);
  return file;
}

/** That of the model which the session goes on with, unless it is given another. */
export function lastProvider({ path }: SessionFile): string | undefined {
  for (const line of textOf(path).split("\n").reverse()) {
    const entry = modelEntrySchema.safeParse(parseJson(line)).data;
    if (entry) return entry.provider;
  }
  return undefined;
}

/** Pi works in the folder that the file names, whatever its own, and exits if that one is gone. */
async function moveTo(cwd: string, path: string): Promise<void> {
  // Given a path with no file, Pi would begin a new session without a word.
  const content = existsSync(path) ? await readFile(path, "utf8") : "";
  const [firstLine = ""] = content.split("\n", 1);
  const header = headerSchema.safeParse(parseJson(firstLine)).data;
  if (!header) throw sessionLost();
  if (header.cwd === cwd) return;
  await writeFileAtomic(path, JSON.stringify({ ...header, cwd }) + content.slice(firstLine.length));
}
