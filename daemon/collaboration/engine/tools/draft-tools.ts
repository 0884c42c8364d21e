import * as z from "zod";
import { findSection, sectionsOf } from "../draft/outline";
import { applyEdits } from "../draft/patch";
import { completeDraft, leasesOfOthers, MAX_DRAFT_CHARS, saveVersion } from "../draft/versions";
import { updatePart } from "../flow/steps";
import { isUnchangedSinceReview } from "../gate/candidate";
import { checksWithinTurn, todosFor } from "../gate/gate";
import { Refusal } from "../refusal";
import { DRAFTING, type DraftVersion } from "../state/records";
import type { StoredRun } from "../state/stored-run";
import { bullets, quoted } from "../text";
import { type Caller, defineTool, exactText, offset, page, text } from "./tool";

const MAX_VERSIONS_PER_TURN = 100;

export const UNCHANGED =
  "Nothing has changed since the last review. Fix the findings, or dispute them with item_respond.";

const editFields = {
  base_version: z.int().min(0).describe("The version that you are changing; 0 for the first."),
  reason: text(1000).describe("What this changes and why, in a line."),
};

function showVersion(draft: DraftVersion, start: number): string {
  return `Version ${draft.version}:\n${page(draft.content, start, "draft_read")}`;
}

function currentContent(stored: StoredRun, baseVersion: number): string {
  const { draft } = stored.state;
  if (baseVersion === (draft?.version ?? 0)) return draft?.content ?? "";
  if (!draft) throw new Refusal("There is no draft yet. Write all of it first.");
  throw new Refusal(
    `Nothing was changed: the draft is at version ${draft.version}, not ${baseVersion}. Redo your edit on it, with base_version ${draft.version}.\n\n${showVersion(draft, 0)}`,
  );
}

export function saveDraft(
  stored: StoredRun,
  caller: Caller,
  given: string,
  reason: string,
): string {
  const { draft, mode } = stored.state;
  const content = mode.completeDraft?.(stored.state, given) ?? given;
  if (content === draft?.content) return `That changes nothing: still version ${draft.version}.`;
  if (caller.savedVersions >= MAX_VERSIONS_PER_TURN) {
    throw new Refusal("This turn has saved too many versions to take another. End it.");
  }
  caller.savedVersions += 1;
  return `Saved as version ${saveVersion(stored, caller.seat, content, reason)}.`;
}

export const draftRead = defineTool({
  name: "draft_read",
  effect: "reads",
  description: "Read the shared draft.",
  input: z.strictObject({ version: z.int().optional().describe("Default: the latest."), offset }),
  run(input, stored) {
    const latest = stored.run.draftVersion;
    if (latest === 0) return "There is no draft yet.";
    const draft = stored.draftAt(input.version ?? latest);
    if (!draft) throw new Refusal(`The versions are 1 to ${latest}.`);
    return showVersion(draft, input.offset);
  },
});

const draftWrite = defineTool({
  name: "draft_write",
  description: "Replace the whole draft. For a small change, use draft_patch.",
  phases: DRAFTING,
  oncePerStep: true,
  input: z.strictObject({ ...editFields, content: exactText(MAX_DRAFT_CHARS).min(1) }),
  run(input, stored, caller) {
    currentContent(stored, input.base_version);
    return saveDraft(stored, caller, input.content, input.reason);
  },
});

export const draftPatch = defineTool({
  name: "draft_patch",
  description: "Change passages of the draft. The edits apply in order: all of them, or none.",
  phases: DRAFTING,
  oncePerStep: true,
  input: z.strictObject({
    ...editFields,
    edits: z
      .array(
        z.strictObject({
          old_text: exactText(MAX_DRAFT_CHARS).min(1).describe("Must occur exactly once."),
          new_text: exactText(MAX_DRAFT_CHARS),
        }),
      )
      .min(1)
      .max(100),
  }),
  run(input, stored, caller) {
    const content = applyEdits(currentContent(stored, input.base_version), input.edits);
    return saveDraft(stored, caller, content, input.reason);
  },
});

const sectionLease = defineTool({
  name: "section_lease",
  description: "Optional: reserve a section of the draft until the time is up or your turn ends.",
  phases: DRAFTING,
  input: z.strictObject({ section: text(200), seconds: z.int().min(1).max(1800).default(300) }),
  run(input, stored, { seat, turnId }) {
    const sections = sectionsOf(stored.state.draft?.content ?? "");
    const section = findSection(sections, input.section)?.title;
    if (section === undefined) {
      const titles = sections.map(({ title }) => quoted(title)).join(", ");
      throw new Refusal(`The draft has no such heading. It has: ${titles || "none"}.`);
    }
    if (leasesOfOthers(stored, seat).some((lease) => lease.section === section)) {
      throw new Refusal("Your peer holds that section. Work on another one.");
    }
    stored.remove("leases", { section });
    stored.add("leases", { seat, turnId, section, expiresAt: stored.now() + input.seconds * 1000 });
    return `You hold ${quoted(section)} for ${input.seconds} seconds, or until your turn ends.`;
  },
});

const draftSubmit = defineTool({
  name: "draft_submit",
  description: "Say that your work on the draft is done. It lists anything that you still owe.",
  phases: DRAFTING,
  input: z.strictObject({}),
  run(_input, stored, { seat }) {
    completeDraft(stored, seat);
    const { state } = stored;
    const checks = checksWithinTurn(state);
    const todos = todosFor(seat, checks);
    if (todos.length > 0) {
      throw new Refusal(`Not yet. Do this, then call draft_submit again:\n${bullets(todos)}`);
    }
    const goesToReview = !state.code && checks.every(({ passed }) => passed);
    if (goesToReview && seat === state.run.synthesizer && isUnchangedSinceReview(state)) {
      throw new Refusal(UNCHANGED);
    }
    updatePart(stored, seat, { submitted: true });
    return "Submitted. End your turn.";
  },
});

export const draftTools = [draftRead, draftWrite, draftPatch, sectionLease, draftSubmit];
