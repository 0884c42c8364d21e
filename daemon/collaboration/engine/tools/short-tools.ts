// The tools of a quick or standard run, in which each seat gives its verdict on the work as it stands.
import * as z from "zod";
import type { Seat } from "../../../protocol/collaboration";
import { completeDraft, MAX_DRAFT_CHARS } from "../draft/versions";
import { wasTurnedDown } from "../flow/review";
import { updatePart } from "../flow/steps";
import { workIdOf } from "../gate/candidate";
import { checksWithinTurn, todosFor } from "../gate/gate";
import { Refusal } from "../refusal";
import { DRAFTING, type State } from "../state/records";
import { bullets } from "../text";
import { askUser } from "./dialogue-tools";
import { saveDraft, UNCHANGED } from "./draft-tools";
import { collaborationStatus, itemRespond, MAX_ITEM_CHARS } from "./ledger-tools";
import { reviewSubmit } from "./review-tool";
import { analysisSubmit } from "./scope-tools";
import { defineTool, exactText, text, type Tool } from "./tool";
import type { AnyTool } from "./toolbox";

/** The challenger may use in its review what the author may use in a revision. */
export function forShortRuns(tools: AnyTool[]): AnyTool[] {
  return tools.map((tool) => {
    if (!tool.phases) return tool;
    const phases = tool.phases.filter((phase) => phase !== "scope" && phase !== "exchange");
    return { ...tool, phases: phases.includes("revise") ? [...phases, "review"] : phases };
  });
}

const challengersAnalysis = defineTool({
  ...analysisSubmit,
  input: analysisSubmit.input.extend({
    criteria: z
      .array(text(500))
      .max(5)
      .default([])
      .describe(
        "A few tests to which you will hold your peer's result. Say what it must do or establish, not what it must conclude.",
      ),
  }),
  run(input, stored, caller) {
    updatePart(stored, caller.seat, { criteria: input.criteria });
    return analysisSubmit.run(input, stored, caller);
  },
});

export const authorsVerdict = defineTool({
  name: "draft_submit",
  description:
    "Hand in the work, with your approval of it exactly as it stands. That is void if anything changes afterwards or a check fails.",
  phases: DRAFTING,
  input: z.strictObject({
    draft: exactText(MAX_DRAFT_CHARS)
      .min(1)
      .optional()
      .describe("The whole text, in Markdown. Leave it out to keep the present one."),
    verdict: z.enum(["approve"]),
    summary: text(MAX_ITEM_CHARS).describe("What you checked, and what you concluded."),
  }),
  run({ draft, verdict, summary }, stored, caller, tree?: string) {
    const { seat, turnId } = caller;
    const saved = draft === undefined ? "" : `${saveDraft(stored, caller, draft, "Submitted")} `;
    completeDraft(stored, seat);
    const { state } = stored;
    const workId = workIdOf(state, tree);
    const todos = todosFor(seat, checksWithinTurn(state));
    if (wasTurnedDown(state, workId)) todos.push(UNCHANGED);
    // No refusal, which would undo a long text that then had to be sent again.
    if (todos.length > 0) {
      return `${saved}NOT submitted yet. Do this, then call draft_submit again:\n${bullets(todos)}`;
    }

    const { draftVersion: version, spent } = state.run;
    const given = { seat, turnId, verdict, summary, version, round: spent.rounds + 1 };
    caller.review = {
      verdict: { ...given, workId, candidateId: workId, createdAt: stored.now() },
      findings: [],
      closed: [],
    };
    return `${saved}Submitted. End your turn.`;
  },
});

export const challengersVerdict = defineTool({
  ...reviewSubmit,
  run(input, stored, caller, tree?: string) {
    completeDraft(stored, caller.seat);
    const owed = todosFor(caller.seat, checksWithinTurn(stored.state));
    if (input.verdict === "approve" && owed.length > 0) {
      throw new Refusal(`Not yet. Do this, then call review_submit again:\n${bullets(owed)}`);
    }
    reviewSubmit.run(input, stored, caller);
    const workId = workIdOf(stored.state, tree);
    caller.review &&= {
      ...caller.review,
      verdict: { ...caller.review.verdict, workId, candidateId: workId },
      keepsEdits: tree !== undefined,
    };
    const edits = tree === undefined ? "" : ", and on the files as they are in your worktree";
    return `Verdict received, on version ${stored.run.draftVersion}${edits}. End your turn.`;
  },
});

const everySeat = [
  collaborationStatus,
  { ...askUser, phases: ["analysis", ...DRAFTING] } satisfies Tool,
  ...forShortRuns([itemRespond]),
];

/** A mode may have its own forms of the tools that end a turn. */
export function shortTools(
  { run }: State,
  seat: Seat,
  own: Partial<Record<"analysis" | "author" | "challenger", Tool>> = {},
): AnyTool[] {
  const { analysis, author, challenger } = own;
  const [first, last] =
    seat === run.synthesizer
      ? [analysis ?? analysisSubmit, author ?? authorsVerdict]
      : [analysis ?? challengersAnalysis, challenger ?? challengersVerdict];
  return [...everySeat, ...(run.depth === "standard" ? [first] : []), last];
}
