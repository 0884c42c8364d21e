// Brings a run's change to the user's repository, takes it back, and records both.
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { KeyedQueue } from "../../../host/keyed-queue";
import { hooksInWords, rewriteWarnings } from "../../../present/coding-wording";
import { plainText } from "../../../present/plain-text";
import type { Adoption } from "../../../protocol/coding";
import { BridgeError, invalidInput, option, wording } from "../../../protocol/errors";
import { adopt, type AdoptionMethod } from "../../../repository/adoption/adopt";
import type { AsUser } from "../../../repository/adoption/as-user";
import {
  findForge,
  type Forge,
  openPullRequest,
  requireNoUncheckedCommits,
} from "../../../repository/adoption/pull-request";
import { undoAdoption } from "../../../repository/adoption/undo";
import { haveSameFiles } from "../../../repository/adoption/work";
import { evaluateGate } from "../../engine/gate/gate";
import type { State } from "../../engine/state/records";
import { codeCaveats, testCaveats } from "./caveats";
import { codeIn, codeOf, updateCode } from "./code-state";
import { commitMessage, pullRequestText } from "./commit-message";
import { type AdoptRequest, committerFor, testedAsAdopted } from "./committer";
import { resultOf, standingAdoptions } from "./lineage";
import type { Workshop } from "./workshop";

const byRepository = new KeyedQueue();

export function adoptOrUndo(workshop: Workshop, request: AdoptRequest, signal: AbortSignal) {
  return byRepository.run(workshop.code.repository, () =>
    request.undo ? undoLatest(workshop) : adoptResult(workshop, request, signal),
  );
}

async function adoptResult(workshop: Workshop, request: AdoptRequest, signal: AbortSignal) {
  const { state } = workshop.stored;
  const code = codeIn(state);
  const method = methodOf(request, state);
  const approved = state.run.status === "completed";
  if (!approved && !request.allowUnapproved) {
    throw new BridgeError(
      "conflict",
      wording`Collaboration ${state.run.id} is ${state.run.status}: both agents have not approved its change. To take it as it stands, add ${option("allowUnapproved")}.`,
    );
  }
  if (!approved && code.stage === "ready" && existsSync(workshop.dir))
    await (await workshop.workspace()).keep(code.commit, "unapproved");

  const store = await workshop.store();
  const committer = await committerFor(workshop, state, request, signal);
  const { asUser, vetting } = committer;
  const forge = request.pullRequest ? await findForge(store.user, asUser) : undefined;
  const result = resultOf(workshop.runStore, state);
  const { files, ...outcome } = await adopt(store, result, method, committer);

  const isTestedTree = await haveSameFiles(store, files, code.commit);
  // The user may have committed that work since.
  const isUncommitted = code.uncommittedOn === (await store.user.git.resolveCommit("HEAD"));
  let adoption: Adoption = {
    as: method.as,
    approved,
    ...outcome,
    file: method.as === "patch" ? method.file : null,
    withUncommitted:
      method.as === "commit" && request.withUncommitted && code.uncommittedOn !== null,
    at: workshop.context.clock.now(),
    tested: testedAsAdopted(state, isTestedTree, vetting.tests),
    caveats: codeCaveats(
      isUncommitted && outcome.commit === null ? code : { ...code, uncommittedOn: null },
    ),
    result: code.commit,
    hooks: vetting.hooks,
    signed: vetting.hooks && (await asUser.signs()),
  };
  const earlier = standingAdoptions(code).findLast(
    ({ commit, result }) => commit !== null && commit === outcome.commit && result === code.commit,
  );
  if (!outcome.alreadyThere) {
    await record(workshop, adoption);
  } else if (forge && !(earlier?.as === "commit" && earlier.branch === outcome.branch)) {
    throw invalidInput(
      wording`Only a branch that was made for this change is pushed. Name a new one with ${option("branch")}.`,
    );
  } else if (earlier) {
    // Its hooks and tests ran when it was made.
    adoption = { ...earlier, ...outcome, as: method.as, approved };
  }
  if (!forge) return adoption;
  if (request.hooks) await requireNoUncheckedCommits(store.user, forge, adoption);
  return publish(workshop, asUser, forge, adoption);
}

function methodOf(request: AdoptRequest, state: State): AdoptionMethod {
  const { as, branch, file, withUncommitted, leaveConflicts, pullRequest } = request;
  if (pullRequest && as !== "commit") {
    throw invalidInput(
      wording`A pull request needs a new branch. Leave out ${option("pullRequest")}.`,
    );
  }
  if (leaveConflicts && as !== "apply") {
    throw invalidInput(
      wording`Conflicts can be left only in the working files. Apply the change, or leave out ${option("leaveConflicts")}.`,
    );
  }
  if (as === "apply") return { as, leaveConflicts };
  if (as === "patch") {
    if (file !== undefined && isAbsolute(file)) return { as, file };
    throw invalidInput("A patch needs a file: give an absolute path.");
  }
  const message = plainText(request.message ?? commitMessage(state));
  return as === "merge"
    ? { as, message }
    : { as, message, withUncommitted, branch: branch ?? `agent-bridge/${state.run.id}` };
}

function record(workshop: Workshop, adoption: Adoption): Promise<void> {
  return workshop.change((stored) => {
    const { adoptions, repository } = codeOf(stored);
    updateCode(stored, { adoptions: [...adoptions, adoption] });
    const where = adoption.branch ?? adoption.file ?? repository;
    stored.report("commit", "user", adoption.commit, `adopted the change: ${where}`);
  });
}

function amend(workshop: Workshop, adoption: Adoption, changes: Partial<Adoption>, news: string) {
  const isIt = ({ at, commit }: Adoption) => at === adoption.at && commit === adoption.commit;
  return workshop.change((stored): Adoption => {
    const { adoptions } = codeOf(stored);
    updateCode(stored, {
      adoptions: adoptions.map((each) => (isIt(each) ? { ...each, ...changes } : each)),
    });
    stored.report("commit", "user", adoption.commit, news);
    return { ...adoption, ...changes };
  });
}

async function publish(workshop: Workshop, asUser: AsUser, forge: Forge, adoption: Adoption) {
  const { state } = workshop.stored;
  const gate = evaluateGate(state).map(
    ({ name, passed }) => `${name} ${passed ? "passed" : "FAILED"}`,
  );
  const text = pullRequestText(state, [
    adoption.tested ?? "",
    `The gate: ${gate.join(", ")}.`,
    ...testCaveats(codeIn(state)),
    ...hooksInWords(adoption, true),
    ...rewriteWarnings(adoption),
  ]);
  const branch = adoption.branch ?? "";
  const pullRequest =
    adoption.pullRequest ?? (await openPullRequest(asUser, forge, { branch, ...text }));
  return amend(workshop, adoption, { pullRequest }, `opened ${pullRequest}`);
}

async function undoLatest(workshop: Workshop): Promise<Adoption> {
  const latest = standingAdoptions(workshop.code).findLast(({ as }) => as !== "patch");
  if (!latest) {
    throw new BridgeError("not_found", `Collaboration ${workshop.id} has no adoption to undo.`);
  }
  if (latest.result === undefined) {
    throw invalidInput("An earlier release made that adoption. Take it back with Git.");
  }
  await undoAdoption(await workshop.store(), latest);
  return amend(workshop, latest, { undoneAt: workshop.context.clock.now() }, "undid the adoption");
}
