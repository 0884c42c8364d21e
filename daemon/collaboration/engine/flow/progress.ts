import { hashOf } from "../../../host/sha256";
import type { Cause, LedgerItem } from "../../../protocol/collaboration";
import { countDistinct, saysTheSame } from "../similarity";
import type { StoredRun } from "../state/stored-run";
import { blockingFindings, idsOf } from "../state/ledger";
import type { Stalls, State } from "../state/records";

const MAX_IDLE_STEPS = 3;
const MAX_REPEATED_ROUNDS = 2;
/** In bytes, so that a short text in a dense script still counts as saying something. */
const ACKNOWLEDGEMENT_BYTES = 40;

export const NO_STALLS: Stalls = { mark: "", idleSteps: 0, repeatedRounds: 0 };

/** Changes only when something is achieved: repeats and acknowledgements leave it as it is. */
function progressMark({ draft, code, evidence, messages, ledger }: State): string {
  const said = [
    ...messages.map((message) => message.text),
    ...ledger.flatMap((item) => [item.text, ...item.responses.map(({ text }) => text)]),
    ...ledger.map((item) => item.resolution ?? ""),
  ];
  const substantial = said.filter((text) => Buffer.byteLength(text) > ACKNOWLEDGEMENT_BYTES);
  const checks = evidence.map((piece) => piece.check?.result);
  const assessments = ledger
    .filter((item) => item.kind === "problem")
    .map((item) => [item.status, item.assessment]);
  return hashOf([draft?.sha256, code?.diff, checks, assessments, countDistinct(substantial)]);
}

export function noteDraftingStep(stored: StoredRun): void {
  const { stalls } = stored.run;
  const mark = progressMark(stored.state);
  const idleSteps = mark === stalls.mark ? stalls.idleSteps + 1 : 0;
  stored.update({ stalls: { ...stalls, mark, idleSteps } });
}

/** A round repeats the last if every finding that blocked then still does, under any id. */
export function noteReviewRound(stored: StoredRun, blockedBefore: LedgerItem[]): void {
  const { stalls } = stored.run;
  const blockedNow = blockingFindings(stored.state.ledger);
  const persists = (old: LedgerItem) => blockedNow.some(({ text }) => saysTheSame(text, old.text));
  const repeated = blockedBefore.length > 0 && blockedBefore.every(persists);
  stored.update({
    stalls: { ...stalls, repeatedRounds: repeated ? stalls.repeatedRounds + 1 : 0 },
  });
}

export function stallCause({ run, ledger }: State): Cause | null {
  if (run.stalls.repeatedRounds >= MAX_REPEATED_ROUNDS) {
    return {
      code: "no_progress",
      message: `${MAX_REPEATED_ROUNDS + 1} reviews in a row raised the same findings (${idsOf(blockingFindings(ledger))}). Decide them yourself, or send the agents some guidance. Then continue the run.`,
    };
  }
  if (run.stalls.idleSteps >= MAX_IDLE_STEPS) {
    return {
      code: "no_progress",
      message: `${MAX_IDLE_STEPS} turns in a row only repeated or acknowledged earlier ones. Send the agents some guidance, then continue the run.`,
    };
  }
  return null;
}
