import * as z from "zod";
import { isWithin } from "../../../../repository/files/paths";
import { Refusal } from "../../../engine/refusal";
import { DRAFTING, otherSeat } from "../../../engine/state/records";
import { path } from "../../../engine/tools/browse-tools";
import { offset, page } from "../../../engine/tools/tool";
import { markTouched } from "../code-state";
import { integrate } from "../work/integrate";
import { type Bench, defineCodeTool } from "./code-tool";

/** The caller's own files, once it is known that none of `paths` is the peer's under a split. */
function filesToEdit({ seat, workshop, workspace }: Bench, ...paths: string[]) {
  const { files } = workspace.trees[seat];
  const { code, run } = workshop.stored.state;
  const theirs = run.step.parts.length > 1 ? (code?.split?.[otherSeat(seat)] ?? []) : [];
  for (const target of paths.map((given) => files.plainPath(given))) {
    if (theirs.some((owned) => isWithin(target, owned) || isWithin(owned, target))) {
      throw new Refusal(`"${target}" is your peer's for now. Ask for the change with peer_send.`);
    }
  }
  return files;
}

const fileWrite = defineCodeTool({
  name: "file_write",
  effect: "overwrites",
  description: "Create or replace a file in your worktree. For a small change, use file_edit.",
  phases: DRAFTING,
  input: z.strictObject({ path, content: z.string(), executable: z.boolean().optional() }),
  act(input, bench) {
    const files = filesToEdit(bench, input.path);
    const { created } = files.write(input.path, input.content);
    if (input.executable !== undefined) files.setExecutable(input.path, input.executable);
    return created ? "Created." : "Replaced.";
  },
});

const fileEdit = defineCodeTool({
  name: "file_edit",
  effect: "overwrites",
  description: "Replace exact text in a file of your worktree.",
  phases: DRAFTING,
  input: z.strictObject({
    path,
    old_text: z.string().describe("Must occur exactly once, unless replace_all is set."),
    new_text: z.string(),
    replace_all: z.boolean().default(false),
  }),
  act({ path: file, old_text: oldText, new_text: newText, replace_all: all }, bench) {
    const { replaced } = filesToEdit(bench, file).edit(file, { oldText, newText, all });
    return replaced === 1 ? "Edited." : `Edited in ${replaced} places.`;
  },
});

const fileMove = defineCodeTool({
  name: "file_move",
  effect: "overwrites",
  description: "Move or rename a file or a folder in your worktree.",
  phases: DRAFTING,
  input: z.strictObject({ from: path, to: path }),
  act({ from, to }, bench) {
    filesToEdit(bench, from, to).move(from, to);
    return "Moved.";
  },
});

const fileDelete = defineCodeTool({
  name: "file_delete",
  effect: "overwrites",
  description: "Delete a file from your worktree.",
  phases: DRAFTING,
  input: z.strictObject({ path }),
  act(input, bench) {
    filesToEdit(bench, input.path).delete(input.path);
    return "Deleted.";
  },
});

const conflictRead = defineCodeTool({
  name: "conflict_read",
  effect: "reads",
  description:
    "Read a file that is in conflict, with its markers: the merged work first, then yours.",
  phases: DRAFTING,
  input: z.strictObject({ path, offset }),
  async act(input, { workspace }) {
    const content = await workspace.integration.readConflict(input.path);
    if (content === null) return "It is binary, or one side deleted it. Resolve it with take.";
    return page(content, input.offset, "conflict_read");
  },
});

const SIDES = { merged: "ours", mine: "theirs", delete: "delete" } as const;

const conflictResolve = defineCodeTool({
  name: "conflict_resolve",
  effect: "overwrites",
  description: "Settle one conflicted file, keeping what both of you meant. Give content or take.",
  phases: DRAFTING,
  input: z.strictObject({
    path,
    content: z.string().optional().describe("The whole file, with no markers."),
    take: z.enum(["merged", "mine", "delete"]).optional().describe("One side as it is."),
  }),
  async act({ path: file, content, take }, { seat, workshop, workspace }) {
    if (workspace.integration.conflicts()?.seat !== seat) {
      throw new Refusal("You have no conflict to resolve. Edit your files with file_edit.");
    }
    const resolution =
      take === undefined ? content !== undefined && { content } : { take: SIDES[take] };
    if (!resolution || (take !== undefined && content !== undefined)) {
      throw new Refusal("Give either content or take.");
    }
    await workspace.integration.resolve(file, resolution, workshop.stored.seats()[seat].agent);
    await integrate(workshop);
    const { conflict } = await workshop.change((stored) => {
      markTouched(stored, seat, "commit");
      return workshop.code;
    });
    return conflict
      ? `Resolved. Still in conflict: ${conflict.paths.join(", ")}.`
      : "Resolved. The merge is now in your worktree: run the tests on it.";
  },
});

export const editTools = [fileWrite, fileEdit, fileMove, fileDelete];
export const conflictTools = [conflictRead, conflictResolve];
