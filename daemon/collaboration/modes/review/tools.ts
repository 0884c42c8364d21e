import * as z from "zod";
import { basisOf } from "../../../present/coding-wording";
import { oneLine } from "../../../present/plain-text";
import { isAtLeast } from "../../../present/states";
import type { Phase, Seat } from "../../../protocol/collaboration";
import { type Severity, severitySchema } from "../../../protocol/review";
import { visibleTo } from "../../engine/prompts/news";
import { Refusal } from "../../engine/refusal";
import { locate } from "../../engine/snapshot/quotation";
import { recordedOutput, reproducing, reproductionInput } from "../../engine/snapshot/tools";
import {
  addResponse,
  closeItem,
  findById,
  freeId,
  idsOf,
  openItems,
  raiseItem,
} from "../../engine/state/ledger";
import { DRAFTING, otherSeat } from "../../engine/state/records";
import type { StoredRun } from "../../engine/state/stored-run";
import { requireUserAnswered } from "../../engine/tools/ledger-tools";
import { defineTool, text } from "../../engine/tools/tool";
import { requireNotDismissed } from "./dismissal";
import { AMENDED } from "./findings";

/** With their texts and quotations, they must fit in one document. */
const MAX_FINDINGS_PER_SEAT = 30;
const MAX_TEXT_CHARS = 2000;
const JUDGING: Phase[] = ["exchange", ...DRAFTING];

/** Each seat has a letter of its own, so that an id tells nothing of the other's sealed work. */
const LETTERS = { initiator: "A", peer: "B" };

const title = text(100).overwrite(oneLine).describe("The fault in a few words.");
const findingId = z.string().describe("Such as A1 or B2.");

function findListed(stored: StoredRun, seat: Seat, id: string) {
  const listed = openItems(visibleTo(stored.state, seat).ledger, "problem");
  const item = findById(listed, id);
  if (item) requireUserAnswered(item);
  if (item?.assessment) return { item, assessment: item.assessment };
  throw new Refusal(`That is not on the list, which has: ${idsOf(listed) || "nothing"}.`);
}

const findingAdd = defineTool({
  name: "finding_add",
  description:
    "Put a fault in the code on the list. The bridge checks your quotation against the snapshot.",
  phases: ["analysis", ...JUDGING],
  oncePerStep: true,
  input: z.strictObject({
    title: title.optional(),
    file: text(1000),
    line: z.int().min(1).describe("Where the quotation starts."),
    quote: text(1000).describe("The faulty code, exactly: a line or a few."),
    severity: severitySchema,
    text: text(MAX_TEXT_CHARS).describe("What goes wrong, when, and what would fix it."),
    reproduction: reproductionInput,
    other_fault: z.boolean().default(false).describe("It is not the one that the user dismissed."),
  }),
  lookFirst: ({ reproduction }, turn) => reproducing(reproduction, turn),
  run(input, stored, { seat, snapshotFiles }, reproduction) {
    const { snapshot, ledger } = stored.state;
    if (!snapshot || !snapshotFiles) throw new Refusal("This run has no repository.");
    const own = openItems(ledger, "problem", seat).filter((item) => !item.assessment?.carriedFrom);
    if (own.length >= MAX_FINDINGS_PER_SEAT) {
      throw new Refusal(
        `You have ${MAX_FINDINGS_PER_SEAT} findings, the most there can be. Say so in your caveats.`,
      );
    }
    const { path, line, quote } = locate(snapshot, snapshotFiles, { ...input, path: input.file });
    requireNotDismissed(stored.state, { path, quote, text: input.text }, input.other_fault);
    const { severity, title } = input;
    const { id } = raiseItem(stored, {
      id: freeId(ledger, LETTERS[seat]),
      kind: "problem",
      raisedBy: seat,
      text: input.text,
      anchor: { version: 0, line, quote, file: { path, commit: snapshot.commit } },
      assessment: { severity, standing: "unjudged", objection: null, title, reproduction },
    });
    return `Listed as ${id}, at ${path}:${line}, ${basisOf({ reproduction })}.${recordedOutput(reproduction)}`;
  },
});

const findingAmend = defineTool({
  name: "finding_amend",
  description: "Correct a finding, yours or your peer's. Give only what changes.",
  phases: ["analysis", ...JUDGING],
  input: z.strictObject({
    id: findingId,
    title: title.optional(),
    text: text(MAX_TEXT_CHARS).optional().describe("All of it."),
    severity: severitySchema.optional(),
    reproduction: reproductionInput,
  }),
  lookFirst: ({ reproduction }, turn) => reproducing(reproduction, turn),
  run(input, stored, { seat }, reproduction) {
    const { item, assessment: before } = findListed(stored, seat, input.id);
    // Its peer judged other words, or has yet to see these.
    const isToJudge = item.raisedBy === seat;
    const assessment = {
      ...before,
      ...(isToJudge && { standing: "unjudged" as const, objection: null }),
      severity: input.severity ?? before.severity,
      title: input.title ?? before.title,
      reproduction: reproduction ?? before.reproduction,
    };
    stored.change("ledger", { id: item.id }, { assessment, text: input.text ?? item.text });
    addResponse(stored, item, { by: seat, text: AMENDED });
    return `${item.id} is amended.`;
  },
});

const findingMerge = defineTool({
  name: "finding_merge",
  description:
    "Where you both found the same fault, list it once: your peer's stays, as found by both and at the lower severity, and takes over your reproduction if it has none. It also merges two caveats, such as U1 and U3.",
  phases: JUDGING,
  oncePerStep: true,
  input: z.strictObject({
    pairs: z
      .array(z.strictObject({ mine: findingId, peers: findingId }))
      .min(1)
      .max(MAX_FINDINGS_PER_SEAT),
  }),
  run({ pairs }, stored, { seat }) {
    for (const pair of pairs) {
      if (mergeCaveats(stored, seat, pair)) continue;
      const mine = findListed(stored, seat, pair.mine);
      const { item, assessment } = findListed(stored, seat, pair.peers);
      if (mine.item.raisedBy !== seat || item.raisedBy === seat) {
        throw new Refusal(`Nothing was merged. Yours begin with ${LETTERS[seat]}.`);
      }
      const merged = {
        ...assessment,
        severity: lowerOf(assessment.severity, mine.assessment.severity),
        standing: "agreed" as const,
        objection: null,
        reproduction: assessment.reproduction ?? mine.assessment.reproduction,
        foundByBoth: true,
      };
      stored.change("ledger", { id: item.id }, { assessment: merged });
      const resolution = `The same as ${item.id}.`;
      closeItem(stored, mine.item, { by: seat, resolution });
    }
    return `Merged into ${pairs.map(({ peers }) => peers).join(", ")}.`;
  },
});

/** False if the pair is not a caveat of that seat's and one of its peer's. */
function mergeCaveats(stored: StoredRun, seat: Seat, pair: { mine: string; peers: string }) {
  const caveats = openItems(stored.state.ledger, "uncertainty");
  const [mine, peers] = [findById(caveats, pair.mine), findById(caveats, pair.peers)];
  if (mine?.raisedBy !== seat || peers?.raisedBy !== otherSeat(seat)) return false;
  closeItem(stored, mine, { by: seat, resolution: `The same as ${peers.id}.` });
  return true;
}

/** Both stand behind only the lower of two severities. */
function lowerOf(one: Severity, other: Severity): Severity {
  return isAtLeast(one, other) ? other : one;
}

const findingJudge = defineTool({
  name: "finding_judge",
  description:
    "Say whether one of your peer's findings survived your attempt to refute it. You may judge it again later.",
  phases: JUDGING,
  input: z.strictObject({
    id: findingId,
    stance: z.enum(["agree", "dispute"]),
    reason: text(MAX_TEXT_CHARS).describe("What you checked, and what you found."),
    severity: severitySchema.optional().describe("If you agree but hold it to be less severe."),
  }),
  run({ id, stance, reason, severity: proposed }, stored, { seat }) {
    const { item, assessment } = findListed(stored, seat, id);
    if (item.raisedBy === seat) throw new Refusal(`${item.id} is yours, so your peer judges it.`);
    const agrees = stance === "agree";
    const severity =
      agrees && proposed ? lowerOf(assessment.severity, proposed) : assessment.severity;
    const standing = agrees ? "agreed" : "disputed";
    const said = severity === assessment.severity ? [reason] : [AMENDED, reason];
    const news = said
      .filter((words) => !item.responses.some(({ by, text }) => by === seat && text === words))
      .map((words) => ({ by: seat, text: words }));
    stored.change(
      "ledger",
      { id: item.id },
      {
        assessment: { ...assessment, severity, standing, objection: agrees ? null : reason },
        responses: [...item.responses, ...news],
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
  description: "Take a finding of yours off the list: it was refuted.",
  phases: ["analysis", ...JUDGING],
  oncePerStep: true,
  input: z.strictObject({ id: z.string(), reason: text(MAX_TEXT_CHARS) }),
  run({ id, reason }, stored, { seat }) {
    const { item } = findListed(stored, seat, id);
    if (item.raisedBy !== seat)
      throw new Refusal(`${item.id} is your peer's. Dispute it with finding_judge.`);
    closeItem(stored, item, { by: seat, resolution: reason });
    return `${item.id} is withdrawn.`;
  },
});

export const findingTools = [findingAdd, findingAmend, findingMerge, findingJudge, findingWithdraw];
