import * as z from "zod";
import type { Seat } from "../../../protocol/collaboration";
import type { Reproduction } from "../../../protocol/review";
import { Refusal } from "../../engine/refusal";
import { locate } from "../../engine/snapshot/quotation";
import { recordedOutput, reproducing, reproductionInput } from "../../engine/snapshot/tools";
import { findById, freeId } from "../../engine/state/ledger";
import type { StoredRun } from "../../engine/state/stored-run";
import { quoted } from "../../engine/text";
import { suppliedOrigin, WEB_ADDRESS } from "../../engine/tools/source-tool";
import { type Caller, defineTool, DISCUSSING, text } from "../../engine/tools/tool";

const MAX_EVIDENCE = 300;
/** Each seat has a series of its own, so that an id tells nothing of the other's sealed work. */
const FIRST_NUMBER = { initiator: 1, peer: 101 };

/** Equal for addresses that differ only in ways that lead to the same page. */
function addressKey(source: string): string {
  if (!URL.canParse(source)) return source;
  const { host, pathname, search } = new URL(source);
  return host.replace(/^www\./, "") + pathname.replace(/\/$/, "") + search;
}

/** What the daemon saw that seat do, as opposed to what it says it did. */
function provenance(stored: StoredRun, seat: Seat, source: string) {
  const calls = stored.all("research", { seat });
  const opened = calls.filter(({ kind }) => kind !== "search");
  return {
    researched: opened.some(({ target }) => addressKey(target) === addressKey(source)),
    searched: calls.some(({ kind }) => kind === "search"),
  };
}

/** The daemon checks a quotation itself wherever it has the source. */
function checkedOrigin(
  stored: StoredRun,
  { dir, snapshotFiles }: Caller,
  given: { source: string; line?: number; quote: string },
) {
  const { source, line, quote } = given;
  const supplied = suppliedOrigin(stored, { dir, snapshotFiles }, given);
  if (supplied) return { ...supplied, file: null };
  const { snapshot } = stored.state;
  if (!snapshot || !snapshotFiles || WEB_ADDRESS.test(source))
    return { source, file: null, quoteChecked: false };

  const [, path = source, lineInSource] = /^(.*?):(\d+)(-\d+)?$/.exec(source) ?? [];
  const found = locate(snapshot, snapshotFiles, {
    path,
    line: line ?? Number(lineInSource ?? 1),
    quote,
  });
  const file = { path: found.path, line: found.line };
  return { source: `${file.path}:${file.line}`, file, quoteChecked: true };
}

const evidenceAdd = defineTool({
  name: "evidence_add",
  description:
    "Record a claim with the source that supports it. Returns an id to cite in the draft, as [E1]. Add only what you have read: what you cite is checked.",
  phases: ["analysis", ...DISCUSSING],
  oncePerStep: true,
  input: z.strictObject({
    claim: text(2000),
    source: text(2000)
      .regex(/^.+$/, "A source is one line.")
      .describe("A URL, the name of a file that the user supplied, or a path in the repository."),
    line: z
      .int()
      .min(1)
      .optional()
      .describe("For a file of the repository: where the quote starts."),
    quote: text(4000).describe("The words of the source that support the claim, exactly."),
  }),
  run({ claim, ...input }, stored, caller, reproduction?: Reproduction) {
    const { seat } = caller;
    const { evidence } = stored.state;
    if (evidence.length >= MAX_EVIDENCE) {
      throw new Refusal("There is too much evidence to add more. Cite what there is.");
    }
    const { source, file, quoteChecked } = checkedOrigin(stored, caller, input);
    const id = freeId(evidence, "E", FIRST_NUMBER[seat]);
    const behind = provenance(stored, seat, file?.path ?? source);
    const createdAt = stored.now();
    stored.add("evidence", {
      id,
      addedBy: seat,
      claim,
      source,
      file,
      quote: input.quote,
      quoteChecked,
      ...behind,
      check: null,
      createdAt,
      reproduction,
    });
    stored.report("evidence", seat, id, `added ${id}: ${claim}`);
    return `Recorded as ${id}. Cite it as [${id}], with the source ${quoted(source)}.${recordedOutput(reproduction)}`;
  },
});

const evidenceCheck = defineTool({
  name: "evidence_check",
  description:
    "Record your check of your peer's evidence, where you owe one or find that it does not support its claim. Open its source first: whether you did is on the record.",
  phases: DISCUSSING,
  input: z.strictObject({
    id: z.string().describe("Such as E1."),
    result: z.enum(["supported", "unsupported", "unreachable"]),
    note: text(2000).describe("What you found in the source."),
  }),
  run({ id, result, note }, stored, { seat }) {
    const piece = findById(stored.state.evidence, id);
    if (!piece) throw new Refusal("There is no such evidence. collaboration_status lists it all.");
    if (piece.addedBy === seat) {
      throw new Refusal(`You added ${piece.id}, so only your peer can check it.`);
    }
    const behind = provenance(stored, seat, piece.file?.path ?? piece.source);
    const check = { by: seat, result, note, ...behind, checkedAt: stored.now() };
    stored.change("evidence", { id: piece.id }, { check });
    stored.report("evidence", seat, piece.id, `checked ${piece.id} as ${result}: ${note}`);
    // Codex reports one page of each call at most, and none that it opens by a hit's id.
    const caveat = behind.researched ? "" : " Whether you opened this source is not known.";
    return `${piece.id} is checked as ${result}.${caveat}`;
  },
});

const reproducibleEvidenceAdd = defineTool({
  ...evidenceAdd,
  input: evidenceAdd.input.extend({ reproduction: reproductionInput }),
  lookFirst: ({ reproduction }, turn) => reproducing(reproduction, turn),
});

export const evidenceTools = {
  reading: [evidenceAdd, evidenceCheck],
  running: [reproducibleEvidenceAdd, evidenceCheck],
};
