import * as z from "zod";
import { type LedgerItem, verdictSchema } from "../../../protocol/collaboration";
import { anchorIn } from "../draft/patch";
import { shortId } from "../gate/candidate";
import { Refusal } from "../refusal";
import { findById, idsOf, openItems } from "../state/ledger";
import type { SealedReview, State } from "../state/records";
import { MAX_ITEM_CHARS } from "./ledger-tools";
import { defineTool, text } from "./tool";

const finding = z.strictObject({
  text: text(MAX_ITEM_CHARS).describe("What is wrong, and what would fix it."),
  blocking: z.boolean().describe("True if you cannot approve while it stands."),
  quote: text(1000).optional().describe("The words of the draft or file that it is about."),
  file: text(1000).optional().describe("If it is about code: the file's path."),
  line: z.int().min(1).optional().describe("With file."),
});

export const reviewSubmit = defineTool({
  name: "review_submit",
  description:
    "Give your verdict on the candidate in this turn's prompt. It is the only way to approve.",
  phases: ["review"],
  input: z.strictObject({
    candidate_id: z.string().trim(),
    verdict: verdictSchema.shape.verdict,
    summary: text(MAX_ITEM_CHARS).describe("What you checked, and what you concluded."),
    findings: z.array(finding).max(30).default([]).describe("New ones only."),
    close_findings: z
      .array(z.strictObject({ id: z.string(), resolution: text(MAX_ITEM_CHARS) }))
      .max(200)
      .default([])
      .describe("Your own earlier findings that are fixed, or that you withdraw."),
  }),
  run(input, stored, caller) {
    const { seat, turnId, candidateId } = caller;
    if (candidateId === null) throw new Refusal("This turn was not given a candidate to review.");
    if (![candidateId, shortId(candidateId)].includes(input.candidate_id)) {
      throw new Refusal(
        `That is not the candidate under review. Read the one in this turn's prompt, and give its id: ${shortId(candidateId)}.`,
      );
    }

    const { run, ledger } = stored.state;
    const own = openItems(ledger, "finding", seat);
    const review: SealedReview = {
      verdict: {
        seat,
        candidateId,
        turnId,
        version: run.draftVersion,
        round: run.spent.rounds + 1,
        verdict: input.verdict,
        summary: input.summary,
        createdAt: stored.now(),
      },
      findings: input.findings.map((given) => ({
        text: given.text,
        blocking: given.blocking,
        anchor: anchorOf(given, stored.state),
      })),
      closed: input.close_findings.map(({ id, resolution }) => ({
        id: ownFinding(own, id).id,
        resolution,
      })),
    };
    requireConsistent(review, own);
    caller.review = review;
    return "Verdict received. End your turn: it counts once your turn ends.";
  },
});

function anchorOf({ quote, file, line }: z.output<typeof finding>, { draft, code, run }: State) {
  if (!code || file === undefined) return quote === undefined ? null : anchorIn(draft, quote);
  const place = { path: file.replace(/^\.\//, ""), commit: code.commit };
  return { version: run.draftVersion, line: line ?? 1, quote: quote ?? "", file: place };
}

function ownFinding(own: LedgerItem[], id: string): LedgerItem {
  const found = findById(own, id);
  if (found) return found;
  throw new Refusal(`You can close only your own open findings: ${idsOf(own) || "you have none"}.`);
}

function requireConsistent({ verdict, findings, closed }: SealedReview, own: LedgerItem[]): void {
  const standing = own.filter((item) => item.blocking && !findById(closed, item.id));
  const blocksAnew = findings.some((item) => item.blocking);
  if (verdict.verdict === "approve" && standing.length > 0) {
    throw new Refusal(
      `You cannot approve while your blocking findings are open (${idsOf(standing)}). List them in close_findings, or give the verdict "revise".`,
    );
  }
  if (verdict.verdict === "approve" && blocksAnew) {
    throw new Refusal('You cannot approve with a blocking finding. Give the verdict "revise".');
  }
  if (verdict.verdict === "revise" && standing.length === 0 && !blocksAnew) {
    throw new Refusal('"revise" needs a blocking finding that says what must change.');
  }
}
