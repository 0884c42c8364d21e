import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { excerpt, plainText } from "../../../present/plain-text";
import { isOver } from "../../../present/run";
import { type Adoption, fileChangeSchema } from "../../../protocol/coding";
import type { codingMethods as methods } from "../../../protocol/coding-api";
import { BridgeError, option, wording } from "../../../protocol/errors";
import type { ParsedParamsOf, ResultOf } from "../../../protocol/method";
import { confinedPath } from "../../../repository/files/paths";
import { adopt, type AdoptionMethod } from "../../../repository/git/adopt";
import { cleanWorkspace } from "../../../repository/git/clean";
import type { State } from "../../engine/state/records";
import type { StoredRun } from "../../engine/state/stored-run";
import { codeCaveats, doubtsAbout, testCaveats, testedInWords } from "./caveats";
import { codeIn, codeOf, updateCode } from "./code-state";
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

export async function adoptResult(workshop: Workshop, request: Params<"adopt">): Result<"adopt"> {
  const { state } = workshop.stored;
  const { id, status } = state.run;
  const approved = status === "completed";
  if (!approved && !request.allowUnapproved) {
    throw new BridgeError(
      "conflict",
      wording`Collaboration ${id} is ${status}: both agents have not approved its change. To take it as it stands, add ${option("allowUnapproved")}.`,
    );
  }
  const { repository, base, commit, stage, uncommittedOn } = workshop.code;
  if (!approved && stage === "ready" && existsSync(workshop.dir))
    await (await workshop.workspace()).keep(commit, "unapproved");

  const method = methodOf(request, state);
  const store = await workshop.store();
  const outcome = await adopt(store, { base, commit, uncommittedOn }, method);
  const isTestedTree =
    outcome.commit === null
      ? method.as === "apply" || uncommittedOn === null
      : (await store.git.treeOf(outcome.commit)) === (await store.git.treeOf(commit));
  return workshop.change((stored) => {
    const file = method.as === "patch" ? method.file : null;
    const adoption: Adoption = {
      as: method.as,
      approved,
      ...outcome,
      file,
      withUncommitted: method.as === "commit" && request.withUncommitted && uncommittedOn !== null,
      at: stored.now(),
      tested: testedAsAdopted(state, isTestedTree),
      caveats: codeCaveats(workshop.code),
    };
    updateCode(stored, { adoptions: [...codeOf(stored).adoptions, adoption] });
    stored.report(
      "commit",
      "user",
      outcome.commit,
      `adopted the change: ${outcome.branch ?? file ?? repository}`,
    );
    return adoption;
  });
}

function methodOf(
  { as, branch, file, message, withUncommitted }: Params<"adopt">,
  state: State,
): AdoptionMethod {
  if (as === "apply") return { as };
  if (as === "patch") {
    if (file !== undefined && isAbsolute(file)) return { as, file };
    throw new BridgeError("invalid_input", "A patch needs a file: give an absolute path.");
  }
  const text = message ?? ((isTestedTree: boolean) => commitMessage(state, isTestedTree));
  return as === "merge"
    ? { as, message: text }
    : { as, message: text, withUncommitted, branch: branch ?? `agent-bridge/${state.run.id}` };
}

function testedAsAdopted(state: State, isTestedTree: boolean): string {
  const code = codeIn(state);
  const tested = testedInWords(code, state.run.status === "completed");
  if (tested === null) return "Its tests have NOT passed.";
  if (isTestedTree || doubtsAbout(code).length > 0) return tested;
  const where =
    code.uncommittedOn === null
      ? "on the commit that it began from"
      : "on top of uncommitted work, which it may need";
  return `NOT TESTED as adopted: the change was tested only ${where}. Run the tests again.`;
}

function commitMessage(state: State, isTestedTree: boolean): string {
  const { run, draft, seats } = state;
  const [first = "", ...rest] = (draft?.content ?? "").trim().split("\n");
  const title = /^#\s+(.+)/.exec(first)?.[1];
  const body = (title === undefined ? [first, ...rest] : rest).join("\n").trim();
  const pair = `${seats.initiator.agent} and ${seats.peer.agent}`;
  const verdict =
    run.status === "completed" ? `Approved by ${pair}` : `NOT approved by both ${pair}`;
  const tests = [testedAsAdopted(state, isTestedTree), ...testCaveats(codeIn(state))];
  const parts = [
    excerpt(title ?? run.goal, 100),
    body,
    plainText(tests.join("\n")),
    `${verdict} (Agent Bridge ${run.id}).`,
  ];
  return parts.filter(Boolean).join("\n\n");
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
