import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import writeFileAtomic from "write-file-atomic";
import { codeRecordSchema } from "../../../protocol/coding";
import { messageSchema, type Status } from "../../../protocol/collaboration";
import type { StoredRun } from "../state/stored-run";
import { detailOf } from "../views";
import { bestEffortOf } from "./best-effort";
import { receiptOf, toJsonFile } from "./receipt";

const RESULT_FILES = ["final.md", "receipt.json", "best-effort.md"];
/** A turn may add a hundred pieces of evidence, and all other work would wait for their files. */
const PIECES_AT_ONCE = 10;

type File = [path: string, content: string];

/** By folder: the files that its latest export has yet to write. */
const backlogs = new Map<string, File[]>();

/** Brings a collaboration's folder in line with the database. Each file is replaced atomically. */
export function exportFolder(stored: StoredRun, dir: string): void {
  const files = recordFiles(stored);
  const { status } = stored.run;
  if (status === "degraded") files.set("best-effort.md", bestEffortOf(stored.state));
  if (status === "completed") {
    const final = stored.state.draft?.content ?? "";
    const receipt = receiptOf(stored, new Map([...files, ["final.md", final]]));
    // final.md goes last: whoever sees it finds everything else in place.
    files.set("receipt.json", toJsonFile(receipt)).set("final.md", final);
  }

  for (const folder of ["source", "notes", "evidence"]) {
    mkdirSync(join(dir, folder), { recursive: true });
  }
  for (const name of RESULT_FILES) if (!files.has(name)) rmSync(join(dir, name), { force: true });
  const changed = [...files]
    .map(([name, content]): File => [join(dir, name), content])
    .filter(([path, content]) => !holds(path, content));
  backlogs.get(dir)?.splice(0);
  if (status !== "running") {
    for (const file of changed) write(file, { fsync: true });
    return;
  }
  const backlog = changed
    .filter(([path]) => dirname(path) === join(dir, "evidence"))
    .slice(PIECES_AT_ONCE);
  const first = changed.filter((file) => !backlog.includes(file));
  for (const file of first) write(file, { fsync: false });
  void finishInBackground(dir, first, backlog);
}

function write([path, content]: File, options: { fsync: boolean }): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(path, content, options);
}

/** A quick test, for the many finished runs at start-up, that the last export got to its end. */
export function looksExported(status: Status, dir: string): boolean {
  const lastFiles: Partial<Record<Status, string[]>> = {
    completed: ["receipt.json", "final.md"],
    degraded: ["best-effort.md"],
    cancelled: ["metadata.json"],
  };
  return lastFiles[status]?.every((name) => existsSync(join(dir, name))) ?? false;
}

function recordFiles(stored: StoredRun): Map<string, string> {
  const { draft, messages } = stored.state;
  // The folder can be moved or shared, so it does not hold its own path.
  const { dir, evidence, ledger, decisions, code, findings, ...metadata } = detailOf(
    stored,
    "",
    "",
  );
  // Adopting and cleaning come after the receipt, so they are left out.
  const change = code && codeRecordSchema.parse(code);
  const ofMode = Object.entries(stored.mode.exports?.(stored.state) ?? {});
  const analyses = messages.filter(({ kind }) => kind === "analysis");
  return new Map([
    ...analyses.map(({ author, text }): [string, string] => [`notes/${author}.md`, `${text}\n`]),
    ["notes/messages.json", toJsonFile(messages.map((message) => messageSchema.parse(message)))],
    ...evidence.map((piece): [string, string] => [`evidence/${piece.id}.json`, toJsonFile(piece)]),
    ["evidence/research.json", toJsonFile(stored.all("research"))],
    ...ofMode.map(([name, value]): [string, string] => [name, toJsonFile(value)]),
    ["draft.md", draft?.content ?? ""],
    ["disagreements.json", toJsonFile(ledger)],
    ["decisions.json", toJsonFile(decisions)],
    ["metadata.json", toJsonFile({ ...metadata, code: change, turns: stored.all("turns") })],
  ]);
}

function holds(path: string, content: string): boolean {
  return existsSync(path) && readFileSync(path).equals(Buffer.from(content));
}

/** Each write is done in one go, so none can land on top of a later export's. */
async function finishInBackground(dir: string, written: File[], backlog: File[]): Promise<void> {
  backlogs.set(dir, backlog);
  try {
    while (backlog.length > 0) {
      await delay(0);
      for (const file of backlog.splice(0, PIECES_AT_ONCE)) {
        write(file, { fsync: false });
        written.push(file);
      }
    }
    for (const [path] of written) {
      const file = await open(path, "r+");
      await file.sync().finally(() => file.close());
    }
  } catch {
    // The database holds all of it, and the next export writes whatever is missing.
  } finally {
    if (backlogs.get(dir) === backlog) backlogs.delete(dir);
  }
}
