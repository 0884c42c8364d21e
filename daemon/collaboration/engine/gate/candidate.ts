import * as z from "zod";
import { hashOf } from "../../../host/sha256";
import { codeCandidateSchema } from "../../../protocol/coding";
import {
  decisionSchema,
  depthSchema,
  evidenceSchema,
  ledgerItemSchema,
  modeSchema,
  scopeSchema,
  seatSchema,
} from "../../../protocol/collaboration";
import { snapshotSchema } from "../../../protocol/review";
import type { State } from "../state/records";

/** Everything that an approval is an approval of. The order of the keys is part of its id. */
export const candidateSchema = z.object({
  collaborationId: z.string(),
  // Which modes there are is for the table of modes to say.
  mode: z.string().meta({ enum: modeSchema.options }),
  goal: z.string(),
  draft: z.object({ version: z.int(), sha256: z.string() }).nullable(),
  code: codeCandidateSchema.nullable(),
  snapshot: snapshotSchema.omit({ files: true }).nullable(),
  follows: z.string().nullable(),
  scope: scopeSchema.nullable(),
  synthesizer: seatSchema,
  requireEvidence: z.boolean(),
  sources: z.array(z.object({ name: z.string(), sha256: z.string() })),
  evidence: z.array(evidenceSchema),
  ledger: z.array(ledgerItemSchema),
  answersToFindings: z.array(ledgerItemSchema.pick({ id: true, text: true, responses: true })),
  guidance: z.array(z.string()),
  decisions: z.array(decisionSchema),
  depth: depthSchema.optional(),
  overview: z.string().optional(),
});
export type Candidate = z.infer<typeof candidateSchema>;

/** What a review opens or closes belongs to its verdict, so findings enter only by their answers. */
export function candidateOf(state: State): Candidate {
  const { run, ledger } = state;
  return candidateSchema.parse({
    collaborationId: run.id,
    mode: run.mode,
    goal: run.goal,
    draft: state.draft,
    code: state.code,
    snapshot: state.snapshot,
    follows: run.follows,
    scope: run.scope,
    synthesizer: run.synthesizer,
    requireEvidence: run.requireEvidence,
    sources: run.sources,
    evidence: state.evidence,
    ledger: ledger.filter((item) => item.kind !== "finding"),
    answersToFindings: ledger.filter(
      (item) => item.kind === "finding" && item.responses.length > 0,
    ),
    guidance: state.messages.filter(({ kind }) => kind === "guidance").map(({ text }) => text),
    decisions: state.decisions,
    depth: run.depth,
    overview: run.overview,
  });
}

export function candidateIdOf(candidate: Candidate): string {
  return hashOf(candidate);
}

export function currentCandidateId(state: State): string {
  return candidateIdOf(candidateOf(state));
}

/**
 * What a verdict in a short run is on. It is the candidate less what only confirms it: the checks
 * of its evidence, and the judgements of a review's findings, whose substance is in the draft.
 * Code is named by its tree, since a seat's work is committed only after its turn.
 */
export function workIdOf(state: State, tree = state.code?.tree): string {
  const { evidence, ledger, code, ...candidate } = candidateOf(state);
  return hashOf({
    ...candidate,
    ledger: ledger.filter(({ kind }) => kind !== "problem"),
    code: code && { ...code, commit: tree, notices: [] },
  });
}

export function isUnchangedSinceReview(state: State): boolean {
  return state.verdicts.at(-1)?.candidateId === currentCandidateId(state);
}

/** What a reviewer has to type. */
export function shortId(candidateId: string): string {
  return candidateId.slice(0, 12);
}
