import { actorName } from "../../protocol/wording";
import { describeFiles } from "../coding/describe";
import { evaluateGate } from "../gate/gate";
import { listOf } from "../review/flow";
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
    ...(state.code?.files.length ? [fenced(describeFiles(state.code))] : []),
    "---",
    workSoFar(state),
  ];
  return `${blocks.join("\n\n").trimEnd()}\n`;
}

function workSoFar(state: State): string {
  const { draft, messages, seats, run } = state;
  if (run.mode === "review") return listOf(state);
  if (draft) return draft.content;
  const analyses = SEATS.flatMap((seat) =>
    messages
      .filter(({ kind, author }) => kind === "analysis" && author === seat)
      .map(({ text }) => `## Analysis by ${seats[seat].agent} (${seat})\n\n${text}`),
  );
  return ["No draft was written.", ...analyses].join("\n\n");
}
