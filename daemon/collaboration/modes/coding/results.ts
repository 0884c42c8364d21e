import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { isOver } from "../../../present/run";
import { fileChangeSchema } from "../../../protocol/coding";
import type { codingMethods as methods } from "../../../protocol/coding-api";
import { BridgeError, option, wording } from "../../../protocol/errors";
import type { ParsedParamsOf, ResultOf } from "../../../protocol/method";
import { confinedPath } from "../../../repository/files/paths";
import { cleanWorkspace } from "../../../repository/git/clean";
import type { StoredRun } from "../../engine/state/stored-run";
import { updateCode } from "./code-state";
import type { Workshop } from "./workshop";

const LOG_TAIL_BYTES = 100_000;
const MAX_DIFF_CHARS = 5_000_000;

type Params<Name extends keyof typeof methods> = ParsedParamsOf<(typeof methods)[Name]>;
type Result<Name extends keyof typeof methods> = Promise<ResultOf<(typeof methods)[Name]>>;

/** The change under review stands where a coding run has its integration. */
function changeOf(workshop: Workshop) {
  const { snapshot } = workshop.stored.state;
  return snapshot?.base ? { ...snapshot, base: snapshot.base, stage: null } : workshop.code;
}

/** Without worktrees, the store has the base and the result. */
async function commitsOf(workshop: Workshop) {
  const { stage } = changeOf(workshop);
  const hasWorktrees = stage === "ready" && existsSync(workshop.dir);
  return (await (hasWorktrees ? workshop.workspace() : workshop.store())).commits;
}

export async function changesOf(
  workshop: Workshop,
  { from, to }: Params<"changes">,
): Result<"changes"> {
  const { stage, base, commit } = changeOf(workshop);
  async function commitOf(side: Params<"changes">["from"]): Promise<string> {
    if (side === "base") return base;
    if (side === "integration") return commit;
    if (stage !== "ready") throw new BridgeError("not_found", `The ${side} has no worktree now.`);
    return (await (await workshop.workspace()).trees[side].snapshot()).commit;
  }
  const [fromCommit, toCommit] = [await commitOf(from), await commitOf(to)];
  const changes = await (await commitsOf(workshop)).changes(fromCommit, toCommit);
  const files = changes.map((file) => ({
    ...fileChangeSchema.parse(file),
    blob: file.after?.id ?? null,
  }));
  return { fromCommit, toCommit, files };
}

export async function diffOf(workshop: Workshop, { paths }: Params<"diff">): Result<"diff"> {
  const { base, commit } = changeOf(workshop);
  const plainPaths = paths.map((path) => confinedPath(workshop.stored.run.repository ?? "", path));
  const isWhole = plainPaths.includes("");
  const diff = await (await commitsOf(workshop)).diff(base, commit, isWhole ? [] : plainPaths);
  if (diff.length > MAX_DIFF_CHARS) {
    throw new BridgeError(
      "too_large",
      wording`The diff has ${diff.length} characters, and the limit is ${MAX_DIFF_CHARS}. Choose files with ${option("paths")}.`,
    );
  }
  return { fromCommit: base, toCommit: commit, diff };
}

export async function fileOf(workshop: Workshop, { commit, path }: Params<"file">): Result<"file"> {
  const bytes = await (await commitsOf(workshop)).readFile(commit, path);
  return { base64: bytes?.toString("base64") ?? null };
}

export async function logOf(workshop: Workshop, { run }: Params<"log">): Result<"log"> {
  const path = workshop.logFile(run);
  const bytes = await readFile(path).catch(() => {
    throw new BridgeError("not_found", `There is no log of run ${run} (${path}).`);
  });
  return { path, tail: bytes.subarray(-LOG_TAIL_BYTES).toString() };
}

export function requireCleanable(stored: StoredRun): void {
  const { id, status } = stored.run;
  if (!isOver(stored.run)) {
    throw new BridgeError(
      "conflict",
      `Collaboration ${id} is ${status}, and needs its worktrees to go on. Cancel it first.`,
    );
  }
}

export interface Cleaning {
  force: boolean;
  dryRun: boolean;
  by: "user" | "bridge";
}

export async function clean(workshop: Workshop, { force, dryRun, by }: Cleaning): Result<"clean"> {
  const cleaned = await cleanWorkspace(workshop.dir, {
    ...workshop.keeping,
    result: workshop.code.commit,
    force,
    dryRun,
  });
  if (dryRun) return cleaned;
  await workshop.change((stored) => {
    updateCode(stored, { stage: "cleaned" });
    stored.report("commit", by, null, "removed the worktrees");
  });
  return cleaned;
}
