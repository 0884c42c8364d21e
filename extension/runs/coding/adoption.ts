import { join } from "node:path";
import * as vscode from "vscode";
import { codingMethods } from "../../../daemon/protocol/coding-api";
import { adoptionInWords, adoptionWarnings } from "../../../daemon/present/coding-wording";
import type { Detail, Summary } from "../../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { BridgeError } from "../../../daemon/protocol/errors";
import { statusName } from "../../../daemon/present/wording";
import type { Caller } from "../../daemon/link";
import { aboutOption, confirm, showInput, showPicker, tell, whileBusy } from "../../ui/prompts";

const COMMIT = {
  as: "commit",
  label: "New branch",
  detail: "One commit of yours on the base. Your checkout is not touched.",
} as const;
const MERGE = {
  as: "merge",
  label: "Merge into the current branch",
  detail: "The agents' commits. On a conflict, or with local work in the way, nothing changes.",
} as const;
const APPLY = {
  as: "apply",
  label: "Apply to the working files",
  detail: "With no commit.",
} as const;
const PATCH = { as: "patch", label: "Patch file", detail: "For git apply." } as const;

export async function adopt(daemon: Caller, { id }: Summary): Promise<void> {
  const run = await daemon.call(collaborationMethods.get, { id });
  const allowUnapproved = run.status !== "completed";
  if (allowUnapproved) {
    const detail = `The collaboration is ${statusName(run)}. Its tests may not have run or passed. The commit message will say that it was not approved.`;
    const question = "Both agents have not approved this change. Adopt it anyway?";
    if (!(await confirm(question, detail, "Adopt Unapproved"))) return;
  }
  const way = await askHow(run);
  if (!way) return;

  const request = { id, allowUnapproved, ...way };
  const adoption = await whileBusy("collaborations", () =>
    daemon.call(codingMethods.adopt, request),
  );
  const warnings = adoptionWarnings(adoption);
  const outcome = [`${adoptionInWords(adoption)}.`, adoption.tested ?? [], warnings]
    .flat()
    .join(" ");
  tell(outcome, warnings.length > 0 ? "warning" : "plain");
}

/** A change made on top of uncommitted work belongs in the working files, where that work is. */
function waysFor({ code }: Detail) {
  if (!code?.uncommittedOn) return [COMMIT, MERGE, APPLY, PATCH];
  const alone = "One commit with this change alone, without your uncommitted work.";
  return [APPLY, { ...COMMIT, detail: alone }, MERGE, PATCH];
}

async function askHow(run: Detail) {
  const { id, repository } = run;
  const options = { title: "Adopt Change", placeHolder: "How should it reach your repository?" };
  const { as } = (await showPicker(waysFor(run), options)) ?? {};
  if (as === "commit") {
    const branch = await showInput({
      ...aboutOption("Adopt Change", "branch"),
      value: `agent-bridge/${id}`,
      validateInput: (name) => (name.trim() === "" ? "Type a name." : undefined),
    });
    return branch === undefined ? undefined : { as, branch: branch.trim() };
  }
  if (as === "patch") {
    const defaultUri = vscode.Uri.file(join(repository ?? "", `agent-bridge-${id}.patch`));
    const file = await vscode.window.showSaveDialog({ title: "Save Patch", defaultUri });
    return file && { as, file: file.fsPath };
  }
  return as && { as };
}

/** For a run that is over. It asks only if something would be lost. */
export async function clean(daemon: Caller, { id }: Summary): Promise<void> {
  const remove = (force: boolean) =>
    whileBusy("collaborations", () => daemon.call(codingMethods.clean, { id, force }));
  const cleaned = await remove(false).catch(async (error: unknown) => {
    if (!(error instanceof BridgeError) || error.code !== "conflict") throw error;
    const question = "Remove the worktrees, and lose what cannot be kept?";
    return (await confirm(question, error.message, "Remove Anyway")) ? remove(true) : undefined;
  });
  if (!cleaned) return;
  const refs = cleaned.kept.map(({ ref }) => ref).join(", ");
  const kept =
    refs && ` The work is kept in ${cleaned.kept[0]?.repository ?? "your repository"} as ${refs}.`;
  tell(`The worktrees are removed.${kept}`);
}
