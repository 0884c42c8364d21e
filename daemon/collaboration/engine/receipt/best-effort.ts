import { actorName } from "../../../present/wording";
import { evaluateGate } from "../gate/gate";
import { SEATS, type State } from "../state/records";
import { bullets, fenced } from "../text";

/** What a degraded run has to show, headed so that nobody can take it for an approved result. */
export function bestEffortOf(state: State): string {
  const { run, seats } = state;
  const agents = { initiator: seats.initiator.agent, peer: seats.peer.agent };
  const unmet = evaluateGate(state)
    .flatMap((check) => check.todos)
    .map(({ seat, text }) => `${actorName({ agents }, seat)}: ${text}`);
  const isScripted = SEATS.some((seat) => seats[seat].scripted);
  const blocks = [
    "# Best effort: NOT approved",
    `The two agents did not both approve this. The run stopped in the ${run.phase} phase.`,
    ...(isScripted ? ["A scripted worker, not a model, held a seat."] : []),
    `Why:\n\n${fenced(run.cause?.message ?? "")}`,
    `Still unmet:\n\n${fenced(bullets(unmet))}`,
    "---",
    state.mode.workSoFar(state),
  ];
  return `${blocks.join("\n\n").trimEnd()}\n`;
}
