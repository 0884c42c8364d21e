import { isAbsolute } from "node:path";
import { repositoryConfig } from "../../../config/repositories";
import { excerpt } from "../../../present/plain-text";
import { invalidInput, option, wording } from "../../../protocol/errors";
import { type GivenCommands, settleCommands } from "../../../repository/commands/settle";
import { readInstructions } from "../../../repository/git/instructions";
import { openCheckout, startingPoint } from "../../../repository/snapshots/starting-point";
import type { CommitStore } from "../../../repository/snapshots/store";
import { type Context, searchPathFor } from "../../engine/context";
import type { StartRequest } from "../../engine/start/request";
import type { State } from "../../engine/state/records";
import type { CodeRecord } from "../../engine/state/repository-records";
import { fieldsOf } from "./code-state";
import { type Start, startOfFollowUp, startOfUpdate } from "./follow-up";

type CodeRequest = GivenCommands &
  Pick<StartRequest, "repository" | "base" | "update" | "searchPath">;

/** Looks at the user's repository, without changing it, and settles the base and the commands. */
export async function planCode(context: Context, request: CodeRequest, lineage: State[] = []) {
  const earlier = lineage.at(-1);
  if (request.repository === undefined || !isAbsolute(request.repository)) {
    throw invalidInput(
      wording`Coding needs a repository: give its absolute path with ${option("repository")}.`,
    );
  }
  const checkout = await openCheckout(context.paths.stateDir, request.repository);
  const { store } = checkout;
  const before = earlier?.code ?? earlier?.snapshot;
  const subfolder = before?.subfolder ?? checkout.subfolder;
  const start = await startOf(store, request, lineage);
  const { commit: base, uncommittedOn, leftOut, carryOver = null, update } = start;

  const searchPath = request.searchPath ?? earlier?.code?.searchPath ?? null;
  const given = { ...request, searchPath: searchPathFor(context, searchPath) };
  const config = context.config.current();
  const { commands, testFrom } = await settleCommands(config, { store, subfolder }, base, given);
  // Commands that are carried over run where they ran.
  const folder = earlier?.code ? (earlier.code.folder ?? "") : commands.folder;

  const code: CodeRecord = {
    repository: store.user.root,
    subfolder,
    base,
    commit: base,
    tree: await store.git.treeOf(base),
    ...fieldsOf({ ...commands, folder }),
    testCommandFrom: testFrom,
    searchPath,
    firstRun: 1,
    proposal: null,
    returnedInStep: null,
    stage: "new",
    carryOver,
    uncommittedOn,
    leftOut,
    instructions: await readInstructions(store.commits, base, [subfolder]),
    files: [],
    diff: "",
    notices: [],
    consents: [],
    conflict: null,
    warnings: [],
    installed: null,
    split: null,
    touched: {},
    uncommitted: [],
    adoptions: [],
    incoming: {},
    contributed: {},
    recentSubjects: await recentSubjects(store, uncommittedOn ?? base),
    update,
  };
  return { code, grants: repositoryConfig(config, code.repository, folder) };
}

async function startOf(store: CommitStore, request: CodeRequest, lineage: State[]): Promise<Start> {
  const { code, snapshot } = lineage.at(-1) ?? {};
  if (code) return (request.update ? startOfUpdate : startOfFollowUp)(store, code, lineage);
  if (request.update) {
    throw invalidInput(
      wording`To bring a change up to date, name its coding run with ${option("from")}.`,
    );
  }
  // The fix of a review may start from a commit that only the store has.
  const { base } = request;
  if (snapshot && base === snapshot.commit && (await store.git.resolveCommit(base))) {
    return { commit: base, uncommittedOn: null, leftOut: snapshot.leftOut };
  }
  return startingPoint(store, base);
}

async function recentSubjects({ git }: CommitStore, commit: string): Promise<string[]> {
  const subjects = await git.fields(["log", "-z", "-8", "--no-merges", "--format=%s", commit]);
  return subjects.map((subject) => excerpt(subject, 100));
}
