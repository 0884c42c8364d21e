import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { codeRecordSchema } from "../../../protocol/coding";
import { messageSchema, type Status } from "../../../protocol/collaboration";
import type { StoredRun } from "../state/stored-run";
import { detailOf } from "../views";
import { bestEffortOf } from "./best-effort";
import { receiptOf, toJsonFile } from "./receipt";

const RESULT_FILES = ["final.md", "receipt.json", "best-effort.md"];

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
  const changed = [...files].filter(([name, content]) => !holds(join(dir, name), content));
  // A turn may add a hundred files, and all other work would wait for the disk after each.
  const fsync = status !== "running";
  for (const [name, content] of changed) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileAtomic.sync(join(dir, name), content, { fsync });
  }
  if (!fsync) void flushInBackground(changed.map(([name]) => join(dir, name)));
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

async function flushInBackground(paths: string[]): Promise<void> {
  for (const path of paths) {
    try {
      const file = await open(path, "r+");
      await file.sync().finally(() => file.close());
    } catch {
      // The database holds all of it, and the next export writes whatever is missing.
    }
  }
}
