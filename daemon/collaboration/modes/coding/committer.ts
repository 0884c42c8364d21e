// What a commit of a run's change has to pass, and what may then be said about its tests.
import { join } from "node:path";
import { outcomeInWords } from "../../../present/coding-wording";
import type { codingMethods } from "../../../protocol/coding-api";
import { option, wording } from "../../../protocol/errors";
import type { ParsedParamsOf } from "../../../protocol/method";
import type { Committer } from "../../../repository/adoption/adopt";
import { AsUser } from "../../../repository/adoption/as-user";
import { Vetting } from "../../../repository/adoption/vetting";
import { haveSameFiles } from "../../../repository/adoption/work";
import { type Finished, logsOnly } from "../../../repository/environment/shell";
import { trialsDir } from "../../../repository/testing/trial";
import { searchPathFor } from "../../engine/context";
import type { State } from "../../engine/state/records";
import { doubtsAbout, testedInWords } from "./caveats";
import { codeIn } from "./code-state";
import { commitMessage } from "./commit-message";
import { candidateToTest } from "./consents";
import type { Workshop } from "./workshop";

export type AdoptRequest = ParsedParamsOf<typeof codingMethods.adopt>;

const NOT_PASSED = "Its tests have NOT passed.";
const NOT_TESTED =
  "NOT TESTED as adopted: its tests passed on other files than these. Run them again.";

export async function committerFor(
  workshop: Workshop,
  state: State,
  request: AdoptRequest,
  signal: AbortSignal,
): Promise<Committer & { vetting: Vetting }> {
  const { context } = workshop;
  const { sandbox, paths } = context;
  const code = codeIn(state);
  const store = await workshop.store();
  // The caller's agents for keys, and its logins, since the daemon may have started without them.
  const PATH = searchPathFor(context, request.environment?.PATH ?? code.searchPath);
  const env = { ...sandbox.host.env, ...request.environment, PATH };
  const asUser = new AsUser(code.repository, env, signal);

  const isCompleted = state.run.status === "completed";
  const update = isCompleted
    ? wording`To have the agents bring it up to date, start a new run, using ${option("update")} with ${option("from", state.run.id)}. `
    : [];
  const mayNeedWork = code.uncommittedOn === null ? "" : "It may need your uncommitted work. ";
  const attempt = context.newId();
  const hasPassed = testedInWords(code, isCompleted) !== null;
  const vetting = new Vetting({
    store,
    sandbox,
    settings: () => workshop.settings(),
    // The receipt is closed, so these commands are not among the run's.
    record: logsOnly(join(workshop.runsDir, `adopt-${attempt}`), ({ purpose, command, name }) => {
      const payload = { type: "started" as const, purpose, command, name };
      context.events.broadcast({ topic: "trial", subject: workshop.id, payload });
    }),
    stateDir: paths.stateDir,
    dir: join(trialsDir(paths.stateDir), attempt),
    signal,
    tested: { ...candidateToTest(code), dir: workshop.dir },
    applied: workshop.runStore
      .codeAppliedIn(code.repository)
      .flatMap(({ adoptions }) =>
        adoptions.flatMap(({ as, undo }) => (as === "apply" && undo ? undo.working : [])),
      ),
    runsHooks: request.hooks,
    runsTests: hasPassed && !request.untested,
    onFailure: [mayNeedWork, ...update],
  });

  return {
    asUser,
    vetting,
    onConflict: update,
    async vet(proposal) {
      if (request.message !== undefined) return vetting.vet(proposal);
      const isTested =
        !request.untested || (await haveSameFiles(store, proposal.commit, code.commit));
      const isSound = hasPassed && isTested && doubtsAbout(code).length === 0;
      const warning = isSound ? undefined : testedAsAdopted(state, isTested);
      return vetting.vet({ ...proposal, message: commitMessage(state, warning) });
    },
  };
}

/** `again` are the runs on the adopted files, if those are not the ones that the gate tested. */
export function testedAsAdopted(state: State, isTestedTree: boolean, again?: Finished[]): string {
  const code = codeIn(state);
  const tested = testedInWords(code, state.run.status === "completed");
  if (tested === null) return NOT_PASSED;
  if (isTestedTree || doubtsAbout(code).length > 0) return tested;
  const [tests] = again ?? [];
  if (!tests) return NOT_TESTED;
  const outcome = outcomeInWords({ ...tests, purpose: "gate" });
  return `${tested} They ran again on the files of this commit: ${outcome}.`;
}
