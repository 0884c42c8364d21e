import * as z from "zod";
import { hashOf, sha256 } from "../../../host/sha256";
import { commandRunSchema, testStandingSchema } from "../../../protocol/coding";
import {
  gateCheckSchema,
  ledgerItemSchema,
  seatInfoSchema,
  verdictSchema,
} from "../../../protocol/collaboration";
import { candidateIdOf, candidateOf, candidateSchema } from "../gate/candidate";
import { evaluateGate } from "../gate/gate";
import { sourceCopies } from "../sources";
import { SEATS } from "../state/records";
import type { StoredRun } from "../state/stored-run";
import { summaryOf } from "../views";

export const RECEIPT_FORMAT = 1;

export const RECEIPT_NOTE =
  "This shows consistency, not truth: both agents approved this very version and the checks passed, which does not make it correct. It is not signed, so someone who can rewrite the whole folder can forge it.";

const receiptBodySchema = z.object({
  format: z.literal(RECEIPT_FORMAT),
  note: z.string(),
  id: z.string(),
  goal: z.string(),
  scripted: z.boolean(),
  sha256: z.string().describe("Of final.md."),
  candidateId: z.string(),
  agents: z.array(seatInfoSchema),
  verdicts: z.array(
    verdictSchema.extend({
      sessionId: z.string().nullable(),
      model: z.string().nullable(),
      effort: z.string().nullable(),
    }),
  ),
  checks: z.array(gateCheckSchema),
  findings: z.array(ledgerItemSchema),
  runs: z.array(commandRunSchema).describe("Every command, with its sandbox and grants."),
  candidate: candidateSchema,
  files: z.record(z.string(), z.string()).describe("The SHA-256 of each file in the folder."),
  tested: z.string().optional().describe("What the tests showed."),
  standing: testStandingSchema.optional(),
  caveats: z.array(z.string()).optional(),
  challenge: z.string().optional().describe("What the second agent changed."),
});

export const receiptSchema = receiptBodySchema.extend({
  digest: z.string().describe("The SHA-256 of all the above."),
});
export type Receipt = z.infer<typeof receiptSchema>;

/** The receipt of a completed run, over the other files of its folder. */
export function receiptOf(stored: StoredRun, files: Map<string, string>): Receipt {
  const { state } = stored;
  const { run } = state;
  const candidate = candidateOf(state);
  const agents = SEATS.map((seat) => state.seats[seat]);
  const candidateId = candidateIdOf(candidate);
  const approvals = state.verdicts.filter(
    (given) =>
      given.round === run.spent.rounds &&
      given.verdict === "approve" &&
      given.candidateId === candidateId,
  );

  const { tested, caveats } = summaryOf(stored, "");
  const body = receiptBodySchema.parse({
    format: RECEIPT_FORMAT,
    note: RECEIPT_NOTE,
    id: run.id,
    goal: run.goal,
    scripted: agents.some((agent) => agent.scripted),
    sha256: state.draft?.sha256,
    candidateId,
    agents,
    verdicts: approvals.map((verdict) => ({
      ...stored.all("turns", { id: verdict.turnId })[0],
      ...verdict,
    })),
    checks: evaluateGate(state),
    findings: state.ledger.filter((item) => item.kind === "finding"),
    runs: stored.all("runs"),
    candidate,
    files: Object.fromEntries([
      ...sourceCopies(run.sources),
      ...[...files].map(([path, content]) => [path, sha256(content)]),
    ]) as unknown,
    tested: tested ?? undefined,
    standing: state.code?.standing,
    caveats: caveats.length > 0 ? caveats : undefined,
    challenge: run.challenge ?? undefined,
  });
  return { ...body, digest: hashOf(body) };
}

export function toJsonFile(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
