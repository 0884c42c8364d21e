import * as z from "zod";
import { isAtLeast } from "../../../present/states";
import type { Phase } from "../../../protocol/collaboration";
import { severitySchema } from "../../../protocol/review";
import { Refusal } from "../../engine/refusal";
import { locate } from "../../engine/snapshot/quotation";
import type { StoredRun } from "../../engine/state/stored-run";
import { closeItem, findById, openItems, raiseItem } from "../../engine/state/ledger";
import { requireUserAnswered } from "../../engine/tools/ledger-tools";
import { defineTool, text } from "../../engine/tools/tool";

/** With their texts and quotations, they must fit in one document. */
const MAX_FINDINGS_PER_SEAT = 30;
const MAX_TEXT_CHARS = 2000;
const JUDGING: Phase[] = ["exchange"];

function findListed(stored: StoredRun, id: string) {
  const listed = openItems(stored.state.ledger, "problem");
  const item = findById(listed, id);
  if (item) requireUserAnswered(item);
  if (item?.assessment) return { item, assessment: item.assessment };
  throw new Refusal(
    `That is not on the list, which has: ${listed.map((each) => each.id).join(", ") || "nothing"}.`,
  );
}

const findingAdd = defineTool({
  name: "finding_add",
  description:
    "Put a fault in the code on the list. The bridge checks your quotation against the snapshot.",
  phases: ["analysis", ...JUDGING],
  oncePerStep: true,
  input: z.strictObject({
    file: text(1000),
    line: z.int().min(1).describe("Where the quotation starts."),
    quote: text(1000).describe("The faulty code, exactly: a line or a few."),
    severity: severitySchema,
    text: text(MAX_TEXT_CHARS).describe("What goes wrong, when, and what would fix it."),
  }),
  run(input, stored, { seat, snapshotFiles }) {
    const { snapshot, ledger } = stored.state;
    if (!snapshot || !snapshotFiles) throw new Refusal("This run has no repository.");
    if (
      openItems(ledger, "problem").filter(({ raisedBy }) => raisedBy === seat).length >=
      MAX_FINDINGS_PER_SEAT
    ) {
      throw new Refusal(
        `You have ${MAX_FINDINGS_PER_SEAT} findings, the most there can be. Say so in your analysis.`,
      );
    }
    const { path, line, quote } = locate(snapshot, snapshotFiles, { ...input, path: input.file });
    const { id } = raiseItem(stored, {
      kind: "problem",
      raisedBy: seat,
      text: input.text,
      anchor: { version: 0, line, quote, file: { path, commit: snapshot.commit } },
      assessment: { severity: input.severity, standing: "unjudged", objection: null },
    });
    return `Listed as ${id}, at ${path}:${line}.`;
  },
});

const findingJudge = defineTool({
  name: "finding_judge",
  description:
    "Say whether one of your peer's findings survived your attempt to refute it. You may judge it again later.",
  phases: JUDGING,
  input: z.strictObject({
    id: z.string().describe("Such as P1."),
    stance: z.enum(["agree", "dispute"]),
    reason: text(MAX_TEXT_CHARS).describe("What you checked, and what you found."),
    severity: severitySchema.optional().describe("If you agree but hold it to be less severe."),
  }),
  run({ id, stance, reason, severity: proposed }, stored, { seat }) {
    const { item, assessment } = findListed(stored, id);
    if (item.raisedBy === seat) throw new Refusal(`${item.id} is yours, so your peer judges it.`);
    const agrees = stance === "agree";
    // Both stand behind only the lower of two severities.
    const isLower = agrees && proposed !== undefined && isAtLeast(assessment.severity, proposed);
    const severity = isLower ? proposed : assessment.severity;
    const standing = agrees ? "agreed" : "disputed";
    const isRepeat = item.responses.some(({ by, text: said }) => by === seat && said === reason);
    stored.change(
      "ledger",
      { id: item.id },
      {
        assessment: { severity, standing, objection: agrees ? null : reason },
        responses: isRepeat ? item.responses : [...item.responses, { by: seat, text: reason }],
      },
    );
    stored.report(
      "ledger",
      seat,
      item.id,
      `${agrees ? "agreed with" : "disputed"} ${item.id}: ${reason}`,
    );
    return `${item.id} is ${standing}, with the severity ${severity}.`;
  },
});

const findingWithdraw = defineTool({
  name: "finding_withdraw",
  description:
    "Take a finding of yours off the list: it was refuted, or your peer has listed the same fault.",
  phases: ["analysis", ...JUDGING],
  oncePerStep: true,
  input: z.strictObject({ id: z.string(), reason: text(MAX_TEXT_CHARS) }),
  run({ id, reason }, stored, { seat }) {
    const { item } = findListed(stored, id);
    if (item.raisedBy !== seat)
      throw new Refusal(`${item.id} is your peer's. Dispute it with finding_judge.`);
    closeItem(stored, item, { by: seat, resolution: reason, status: "closed" });
    return `${item.id} is withdrawn.`;
  },
});

export const findingTools = [findingAdd, findingJudge, findingWithdraw];
