// A whole mode, to show what a new one takes: the initiator writes one line, and both review it.
import { usualTimeLimits } from "../../../daemon/collaboration/engine/flow/budget";
import { beginReview } from "../../../daemon/collaboration/engine/flow/review";
import { beginStep } from "../../../daemon/collaboration/engine/flow/steps";
import { check } from "../../../daemon/collaboration/engine/gate/check";
import type { ModeDefinition } from "../../../daemon/collaboration/engine/mode";
import { owedToGate } from "../../../daemon/collaboration/engine/prompts/duties";
import { draftTools } from "../../../daemon/collaboration/engine/tools/draft-tools";
import { commonTools } from "../../../daemon/collaboration/engine/tools/toolbox";
import { draftSoFar, furtherWriting } from "../../../daemon/collaboration/engine/writing/writing";

export const motto: ModeDefinition = {
  needsRepository: false,
  citesEvidence: false,
  timeLimits: usualTimeLimits,
  prepare: async () => ({}),
  followUp: furtherWriting("motto" as any, () => ({})),
  thorough: {
    begin: (stored) => beginStep(stored, "draft", ["initiator"]),
    advance: beginReview,
    revisionPhase: "revise",
    tools: () => [...commonTools, ...draftTools],
    assignment: (state, seat) => ({
      task: "Write a motto with draft_write.",
      owed: owedToGate(state, seat),
      ending: "Call draft_submit.",
    }),
    firstReview: "Is it memorable?",
  },
  contentChecks(_candidate, content) {
    const todo = { seat: "initiator", text: "Make it one line." } as const;
    return [check("line", "It is one line", /^.+\n?$/.test(content) ? [] : [todo])];
  },
  workSoFar: draftSoFar,
};
