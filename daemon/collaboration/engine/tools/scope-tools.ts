import * as z from "zod";
import { seatSchema } from "../../../protocol/collaboration";
import { citationsIn, titleKey } from "../draft/outline";
import { partOf, updatePart } from "../flow/steps";
import { visibleTo } from "../prompts/news";
import { Refusal } from "../refusal";
import { findById, idsOf, recordDecision } from "../state/ledger";
import { postMessage } from "../state/messages";
import type { State } from "../state/records";
import { defineTool, text } from "./tool";

const MAX_ANALYSIS_CHARS = 50_000;

const sectionTitle = text(100).refine(
  (title) => !title.includes("\n") && titleKey(title) !== "",
  "A section is a heading: a few words on one line.",
);

const scopeSet = defineTool({
  name: "scope_set",
  description: "Propose or amend the scope. It replaces the whole scope, and freezes at drafting.",
  phases: ["scope", "exchange"],
  input: z.strictObject({
    questions: z.array(text(1000)).min(1).max(20).describe("What the result must answer."),
    sections: z.array(sectionTitle).min(1).max(20).describe("Its exact headings: titles only."),
    criteria: z.array(text(1000)).min(1).max(20).describe("What a reviewer will hold it to."),
  }),
  run(scope, stored, { seat }) {
    const isChange = JSON.stringify(scope) !== JSON.stringify(stored.run.scope);
    stored.update({ scope });
    if (isChange) stored.report("scope", seat, null, `set the scope: ${scope.sections.join(", ")}`);
    updatePart(stored, seat, { submitted: true });
    return stored.run.phase === "scope" ? "Scope saved. End your turn." : "Scope saved.";
  },
});

const scopeAccept = defineTool({
  name: "scope_accept",
  description: "Accept the proposed scope unchanged.",
  phases: ["scope"],
  input: z.strictObject({}),
  run(_input, stored, { seat }) {
    if (!stored.run.scope) throw new Refusal("No scope has been proposed. Call scope_set.");
    stored.report("scope", seat, null, "accepted the scope");
    updatePart(stored, seat, { submitted: true });
    return "Scope accepted. End your turn.";
  },
});

const roleAssign = defineTool({
  name: "role_assign",
  description: "Choose which seat is the synthesizer, who leads the draft. The other challenges.",
  phases: ["scope", "exchange"],
  input: z.strictObject({ synthesizer: seatSchema, reason: text(1000) }),
  run({ synthesizer, reason }, stored, { seat }) {
    if (synthesizer !== stored.run.synthesizer) {
      const decision = `made the ${synthesizer} the synthesizer: ${reason}`;
      stored.update({ synthesizer });
      recordDecision(stored, seat, null, decision);
      stored.report("scope", seat, null, decision);
    }
    return `The ${synthesizer} is the synthesizer.`;
  },
});

export const analysisSubmit = defineTool({
  name: "analysis_submit",
  description: "Hand in your own analysis. It stays sealed until your peer has handed in theirs.",
  phases: ["analysis"],
  input: z.strictObject({ text: text(MAX_ANALYSIS_CHARS).describe("Markdown.") }),
  run(input, stored, { seat }) {
    requireOwnEvidence(visibleTo(stored.state, seat), input.text);
    // A follow-up also holds the analyses of the run before it.
    const isAgain = partOf(stored.run, seat).submitted;
    const earlier = isAgain && stored.all("messages", { author: seat, kind: "analysis" }).at(-1);
    if (earlier) stored.change("messages", { id: earlier.id }, { text: input.text });
    else postMessage(stored, { author: seat, kind: "analysis", text: input.text });
    updatePart(stored, seat, { submitted: true });
    return "Analysis saved. End your turn.";
  },
});

/** An id that was guessed would cite the peer's evidence once that is unsealed. */
function requireOwnEvidence({ evidence, mode }: State, analysis: string): void {
  const unknown = citationsIn(analysis).find((id) => !findById(evidence, id));
  if (unknown === undefined || !mode.citesEvidence) return;
  throw new Refusal(
    `Not saved: it cites [${unknown}], which is not yours. Use the ids that evidence_add gave you (${idsOf(evidence) || "none"}).`,
  );
}

export const scopeTools = [scopeSet, scopeAccept, roleAssign];
