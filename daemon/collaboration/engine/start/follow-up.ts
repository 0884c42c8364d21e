import type { Seat } from "../../../protocol/collaboration";
import { BridgeError, invalidInput, option, wording } from "../../../protocol/errors";
import type { State } from "../state/records";
import type { StoredRun } from "../state/stored-run";
import type { StartRequest } from "./request";

/** Fills in what the user left open from the run that this one follows. */
export function inheritRequest(request: StartRequest, earlier: State): StartRequest {
  const { run, seats } = earlier;
  if (run.status !== "completed") {
    throw new BridgeError(
      "conflict",
      `Collaboration ${run.id} is ${run.status}. Only a completed one can be followed up; guide or continue this one instead.`,
    );
  }
  const { followUp } = earlier.mode;
  const { mode } = followUp;
  if ((request.mode ?? mode) !== mode)
    throw invalidInput(
      wording`A follow-up of that run has the mode ${mode}. Leave out ${option("mode")}.`,
    );
  if (request.repository !== undefined) throw refuseToMove();

  const choice = (seat: Seat) => {
    const { agent, requestedModel, requestedEffort } = seats[seat];
    const isSameAgent = (request[seat].agent ?? agent) === agent;
    const kept = isSameAgent
      ? { model: requestedModel ?? undefined, effort: requestedEffort ?? undefined }
      : {};
    return { agent, ...kept, ...request[seat] };
  };
  return {
    web: run.web,
    ...followUp.inheritRequest(request, earlier),
    mode,
    initiator: choice("initiator"),
    peer: choice("peer"),
    requireEvidence: request.requireEvidence && run.requireEvidence,
    sources: request.sources,
    repository: run.repository ?? undefined,
  };
}

export function refuseToMove(): BridgeError {
  return invalidInput(
    wording`A follow-up goes on from the earlier run's repository and commit. Leave out ${option("repository")} and ${option("base")}.`,
  );
}

export function inheritRecord(stored: StoredRun, request: StartRequest, earlier: State): void {
  const { id, synthesizer } = earlier.run;
  stored.update({ follows: id, synthesizer });
  earlier.mode.followUp.inheritRecord(stored, request, earlier);
}
