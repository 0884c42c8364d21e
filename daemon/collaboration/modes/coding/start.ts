import { isAbsolute } from "node:path";
import { repositoryConfig } from "../../../config/repositories";
import { BridgeError, option, wording } from "../../../protocol/errors";
import { type GivenCommands, settleCommands } from "../../../repository/commands/settle";
import { readInstructions } from "../../../repository/git/instructions";
import { openCheckout, startingPoint } from "../../../repository/snapshots/starting-point";
import type { CommitStore } from "../../../repository/snapshots/store";
import { type Context, searchPathFor } from "../../engine/context";
import type { State } from "../../engine/state/records";
import type { CodeRecord } from "../../engine/state/repository-records";
import { fieldsOf } from "./code-state";

export interface CodeRequest extends GivenCommands {
  repository?: string;
  base?: string;
  searchPath?: string;
}

/** Looks at the user's repository, without changing it, and settles the base and the commands. */
export async function planCode(context: Context, request: CodeRequest, earlier?: State) {
  if (request.repository === undefined || !isAbsolute(request.repository)) {
    throw new BridgeError(
      "invalid_input",
      wording`Coding needs a repository: give its absolute path with ${option("repository")}.`,
    );
  }
  const checkout = await openCheckout(context.paths.stateDir, request.repository);
  const { store } = checkout;
  const before = earlier?.code ?? earlier?.snapshot;
  const subfolder = before?.subfolder ?? checkout.subfolder;
  const { commit: base, uncommittedOn, leftOut } = await baseOf(store, request.base, earlier);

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
    carryOver: null,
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
  };
  return { code, grants: repositoryConfig(config, code.repository, folder) };
}

/** A follow-up may start from a commit that only the store has. */
async function baseOf(store: CommitStore, ref: string | undefined, earlier: State | undefined) {
  const { code, snapshot } = earlier ?? {};
  const isInherited =
    ref !== undefined && [code?.base, code?.commit, snapshot?.commit].includes(ref);
  if (!isInherited || !(await store.git.resolveCommit(ref))) return startingPoint(store, ref);
  return { commit: ref, uncommittedOn: null, leftOut: (code ?? snapshot)?.leftOut ?? [] };
}
