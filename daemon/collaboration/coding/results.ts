import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { type Adoption, fileChangeSchema } from "../../protocol/coding";
import type { codingMethods as methods } from "../../protocol/coding-api";
import { BridgeError } from "../../protocol/errors";
import type { ParsedParamsOf, ResultOf } from "../../protocol/method";
import { option } from "../../protocol/option-wording";
import { excerpt } from "../../protocol/plain-text";
import type { Board } from "../state/board";
import { isFinal, type State } from "../state/records";
import { codeOf, updateCode } from "./code-state";
import { adopt, type AdoptionMethod } from "./git/adopt";
import { cleanWorkspace } from "./git/clean";
import { UserRepository } from "./git/user-repository";
import type { Site } from "../site";

const LOG_TAIL_BYTES = 100_000;

type Params<Name extends keyof typeof methods> = ParsedParamsOf<(typeof methods)[Name]>;
type Result<Name extends keyof typeof methods> = Promise<ResultOf<(typeof methods)[Name]>>;

/** The change under review stands where a coding run has its integration. */
function changeOf(site: Site) {
  const { snapshot } = site.board.state;
  return snapshot?.base ? { ...snapshot, base: snapshot.base, stage: null } : site.code;
}

/** Without worktrees, the user's repository has the base and the result. */
async function commitsOf(site: Site) {
  const { stage, repository } = changeOf(site);
  const hasWorktrees = stage === "ready" && existsSync(site.dir);
  return (await (hasWorktrees ? site.workspace() : UserRepository.open(repository))).commits;
}

export async function changesOf(site: Site, { from, to }: Params<"changes">): Result<"changes"> {
  const { stage, base, commit } = changeOf(site);
  async function commitOf(side: Params<"changes">["from"]): Promise<string> {
    if (side === "base") return base;
    if (side === "integration") return commit;
    if (stage !== "ready") throw new BridgeError("not_found", `The ${side} has no worktree now.`);
    return (await (await site.workspace()).trees[side].snapshot()).commit;
  }
  const [fromCommit, toCommit] = [await commitOf(from), await commitOf(to)];
  const changes = await (await commitsOf(site)).changes(fromCommit, toCommit);
  const files = changes.map((file) => ({
    ...fileChangeSchema.parse(file),
    blob: file.after?.id ?? null,
  }));
  return { fromCommit, toCommit, files };
}

export async function fileOf(site: Site, { commit, path }: Params<"file">): Result<"file"> {
  const bytes = await (await commitsOf(site)).readFile(commit, path);
  return { base64: bytes?.toString("base64") ?? null };
}

export async function logOf(site: Site, { run }: Params<"log">): Result<"log"> {
  const path = site.logFile(run);
  const bytes = await readFile(path).catch(() => {
    throw new BridgeError("not_found", `There is no log of run ${run} (${path}).`);
  });
  return { path, tail: bytes.subarray(-LOG_TAIL_BYTES).toString() };
}

export async function adoptResult(site: Site, request: Params<"adopt">): Result<"adopt"> {
  const { state } = site.board;
  const { id, status } = state.run;
  const approved = status === "completed";
  if (!approved && !request.allowUnapproved) {
    throw new BridgeError(
      "conflict",
      `Collaboration ${id} is ${status}: both agents have not approved its change. To take it as it stands, add ${option("allowUnapproved")}.`,
    );
  }
  const { repository, base, commit, stage, uncommittedOn } = site.code;
  if (!approved && stage === "ready" && existsSync(site.dir))
    await (await site.workspace()).keep(commit, "unapproved");

  const method = methodOf(request, state);
  const outcome = await adopt(
    await UserRepository.open(repository),
    { base, commit, uncommittedOn },
    method,
  );
  return site.change((board) => {
    const file = method.as === "patch" ? method.file : null;
    const withUncommitted = outcome.commit !== null && uncommittedOn !== null;
    const adoption: Adoption = {
      as: method.as,
      approved,
      ...outcome,
      file,
      withUncommitted,
      at: board.now(),
    };
    updateCode(board, { adoptions: [...codeOf(board).adoptions, adoption] });
    board.report(
      "commit",
      "user",
      outcome.commit,
      `adopted the change: ${outcome.branch ?? file ?? repository}`,
    );
    return adoption;
  });
}

function methodOf({ as, branch, file, message }: Params<"adopt">, state: State): AdoptionMethod {
  if (as === "apply") return { as };
  if (as === "patch") {
    if (file !== undefined && isAbsolute(file)) return { as, file };
    throw new BridgeError("invalid_input", "A patch needs a file: give an absolute path.");
  }
  const text = message ?? commitMessage(state);
  return as === "merge"
    ? { as, message: text }
    : { as, message: text, branch: branch ?? `agent-bridge/${state.run.id}` };
}

function commitMessage({ run, draft, seats }: State): string {
  const [first = "", ...rest] = (draft?.content ?? "").trim().split("\n");
  const title = /^#\s+(.+)/.exec(first)?.[1];
  const body = (title === undefined ? [first, ...rest] : rest).join("\n").trim();
  const pair = `${seats.initiator.agent} and ${seats.peer.agent}`;
  const verdict =
    run.status === "completed" ? `Approved by ${pair}` : `NOT approved by both ${pair}`;
  const parts = [excerpt(title ?? run.goal, 100), body, `${verdict} (Agent Bridge ${run.id}).`];
  return parts.filter(Boolean).join("\n\n");
}

export function requireCleanable(board: Board): void {
  const { id, status } = board.run;
  if (!isFinal(status)) {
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

export async function clean(site: Site, { force, dryRun, by }: Cleaning): Result<"clean"> {
  const cleaned = await cleanWorkspace(site.dir, { result: site.code.commit, force, dryRun });
  if (dryRun) return cleaned;
  await site.change((board) => {
    updateCode(board, { stage: "cleaned" });
    board.report("commit", by, null, "removed the worktrees");
  });
  return cleaned;
}
