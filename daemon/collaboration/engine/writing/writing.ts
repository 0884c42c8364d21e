import type { Mode } from "../../../protocol/collaboration";
import { invalidInput } from "../../../protocol/errors";
import { saveVersion } from "../draft/versions";
import type { FollowUp, ThoroughFlow } from "../mode";
import { refuseToMove } from "../start/follow-up";
import type { StartRequest } from "../start/request";
import { SEATS, type State } from "../state/records";
import { draftPatch, draftRead, draftTools } from "../tools/draft-tools";
import { itemClose, itemRaise } from "../tools/ledger-tools";
import { analysisSubmit, scopeTools } from "../tools/scope-tools";
import { forShortRuns } from "../tools/short-tools";
import { type AnyTool, commonTools } from "../tools/toolbox";
import { advanceWriting } from "./steps";

/** The part of a mode in which the seats agree on a scope, argue, and write one draft. */
export const writing = {
  begin: (stored) => void stored.events.push({ type: "phase", phase: "scope" }),
  advance: (stored) => advanceWriting(stored),
  revisionPhase: "revise",
} satisfies Partial<ThoroughFlow>;

export const writingTools = [
  analysisSubmit,
  ...commonTools,
  ...scopeTools,
  itemRaise,
  itemClose,
  ...draftTools,
];

const shortEditing = forShortRuns([draftRead, draftPatch]);
const shortClosing = forShortRuns([itemClose]);

export function shortWritingTools({ ledger }: State): AnyTool[] {
  // A short run raises none, but a follow-up may have to close one that it inherits.
  const hasUncertainty = ledger.some(({ kind }) => kind === "uncertainty");
  return [...shortEditing, ...(hasUncertainty ? shortClosing : [])];
}

/** A follow-up that goes on with the same draft. `inherited` is what the user may leave open. */
export function furtherWriting(
  mode: Mode,
  inherited: (earlier: State, request: StartRequest) => Partial<StartRequest>,
): FollowUp {
  return {
    mode,
    inheritRequest(request, earlier) {
      if (request.base !== undefined) throw refuseToMove();
      if (request.findings !== undefined)
        throw invalidInput(`${earlier.run.id} is no review, so it has no findings to choose.`);
      return { ...inherited(earlier, request), ...request };
    },
    inheritRecord(stored, _request, earlier) {
      const { id, goal, scope, synthesizer, earlierGoals } = earlier.run;
      stored.update({ earlierGoals: [...earlierGoals, goal], scope });
      for (const message of earlier.messages)
        stored.add("messages", { ...message, idempotencyKey: null });
      for (const piece of earlier.evidence) stored.add("evidence", piece);
      for (const item of earlier.ledger) stored.add("ledger", item);
      for (const decision of earlier.decisions) stored.add("decisions", decision);
      const { author = synthesizer, content = "" } = earlier.draft ?? {};
      saveVersion(stored, author, content, `The approved result of ${id}`);
    },
  };
}

export function draftSoFar({ draft, messages, seats }: State): string {
  if (draft) return draft.content;
  const analyses = SEATS.flatMap((seat) =>
    messages
      .filter(({ kind, author }) => kind === "analysis" && author === seat)
      .map(({ text }) => `## Analysis by ${seats[seat].agent} (${seat})\n\n${text}`),
  );
  return ["No draft was written.", ...analyses].join("\n\n");
}
