import * as vscode from "vscode";
import { errorCodeOf, mentionsOf, messageOf } from "../../../daemon/host/errors";
import { usersVariables } from "../../../daemon/host/variables";
import {
  adoptionInFull,
  adoptionInWords,
  adoptionWarnings,
} from "../../../daemon/present/coding-wording";
import { labelOf } from "../../../daemon/present/options/naming";
import { keptInWords } from "../../../daemon/present/upkeep-wording";
import { statusName } from "../../../daemon/present/wording";
import type { Adoption } from "../../../daemon/protocol/coding";
import { codingMethods } from "../../../daemon/protocol/coding-api";
import type { Detail, Summary } from "../../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import type { ParamsOf } from "../../../daemon/protocol/method";
import type { Caller } from "../../daemon/link";
import { failureInWords } from "../../ui/failures";
import {
  aboutOption,
  askForText,
  confirm,
  showInput,
  showPicker,
  tell,
  whileBusy,
} from "../../ui/prompts";
import { label, tooltip } from "../../ui/text";
import { workspaceFolders } from "../../ui/workspace";
import { freePatchName, replacing } from "./patch-file";

type Request = ParamsOf<typeof codingMethods.adopt>;
type Way = vscode.QuickPickItem & { request: Omit<Request, "id"> };

const COMMIT: Way = {
  request: { as: "commit" },
  label: "New branch",
  detail: "One commit of yours on the base. Your checkout is not touched.",
};
const MERGE: Way = {
  request: { as: "merge" },
  label: "Merge into the current branch",
  detail: "One commit of yours, tested there first. Your uncommitted edits stay.",
};
const APPLY: Way = {
  request: { as: "apply" },
  label: "Apply to the working files",
  detail: "With no commit.",
};
const PULL_REQUEST: Way = {
  request: { as: "commit", pullRequest: true },
  label: "Push and open a pull request",
  detail: "From a new branch, through your gh or glab.",
};
const PATCH: Way = { request: { as: "patch" }, label: "Patch file", detail: "For git apply." };

/** By the option that a refusal names: what its button adds to the request. */
const REMEDIES: Record<string, Omit<Request, "id">> = {
  leaveConflicts: { as: "apply", leaveConflicts: true, message: undefined },
  withUncommitted: { withUncommitted: true },
  hooks: { hooks: false },
  untested: { untested: true },
  allowUnapproved: { allowUnapproved: true },
  branch: {},
  message: {},
  update: {},
};

export async function adopt(daemon: Caller, { id }: Summary): Promise<void> {
  const run = await daemon.call(collaborationMethods.get, { id });
  const allowUnapproved = run.status !== "completed";
  if (allowUnapproved) {
    const detail = `The collaboration is ${statusName(run)}. Its tests may not have run or passed. The commit message will say that it was not approved.`;
    const question = "Both agents have not approved this change. Adopt it anyway?";
    if (!(await confirm(question, detail, "Adopt Unapproved"))) return;
  }
  const way = await askHow(run);
  if (way) await send(daemon, { id, allowUnapproved, ...way });
}

async function send(daemon: Caller, request: Request): Promise<void> {
  const environment = usersVariables(process.env);
  const { file } = request;
  const call = () => daemon.call(codingMethods.adopt, { ...request, environment });
  try {
    report(await whileBusy("collaborations", () => (file ? replacing(file, call) : call())));
  } catch (error) {
    await offerRemedies(daemon, request, error);
  }
}

function report(adoption: Adoption): void {
  tell(adoptionInFull(adoption), adoptionWarnings(adoption).length > 0 ? "warning" : "plain");
  if (adoption.as === "apply" && adoption.conflicts && adoption.undoneAt === undefined) {
    void vscode.commands.executeCommand("workbench.view.scm");
  }
}

async function offerRemedies(daemon: Caller, request: Request, error: unknown): Promise<void> {
  const buttons = mentionsOf(error)
    .filter(({ option }) => option in REMEDIES)
    .map(({ option }) => ({ option, title: labelOf(option) }));
  if (buttons.length === 0) throw error;

  const detail = tooltip(failureInWords(error));
  const question = "The change was not adopted.";
  const chosen = await vscode.window.showWarningMessage(
    question,
    { modal: true, detail },
    ...buttons,
  );
  if (chosen?.option === "update") {
    const update = { from: request.id, update: true, workspace: workspaceFolders()[0] };
    await whileBusy("collaborations", () => daemon.call(collaborationMethods.start, update));
    tell("The pair is bringing the change up to date. Adopt that run when it has completed.");
  } else if (chosen?.option === "message" || chosen?.option === "branch") {
    const typed = await askForText(aboutOption("Adopt Change", chosen.option));
    if (typed !== undefined) await send(daemon, { ...request, [chosen.option]: typed.trim() });
  } else if (chosen) {
    await send(daemon, { ...request, ...REMEDIES[chosen.option] });
  }
}

function waysFor({ code }: Detail): Way[] {
  const latest = code?.adoptions.findLast(({ as, undoneAt }) => as !== "patch" && !undoneAt);
  const undo = latest
    ? [{ request: { undo: true }, label: "Undo", detail: label(adoptionInWords(latest)) }]
    : [];
  if (!code?.uncommittedOn) return [COMMIT, MERGE, APPLY, PULL_REQUEST, PATCH, ...undo];
  // A change made on top of uncommitted work belongs in the working files, where that work is.
  const alone = "One commit with this change alone, without your uncommitted work.";
  return [APPLY, { ...COMMIT, detail: alone }, MERGE, PULL_REQUEST, PATCH, ...undo];
}

async function askHow(run: Detail) {
  const { id, repository } = run;
  const options = { title: "Adopt Change", placeHolder: "How should it reach your repository?" };
  const { request } = (await showPicker(waysFor(run), options)) ?? {};
  if (request?.as === "commit") {
    const branch = await showInput({
      ...aboutOption("Adopt Change", "branch"),
      value: `agent-bridge/${id}`,
      validateInput: (name) => (name.trim() === "" ? "Type a name." : undefined),
    });
    return branch === undefined ? undefined : { ...request, branch: branch.trim() };
  }
  if (request?.as === "patch") {
    const defaultUri = vscode.Uri.file(freePatchName(repository ?? "", id));
    const file = await vscode.window.showSaveDialog({ title: "Save Patch", defaultUri });
    return file && { ...request, file: file.fsPath };
  }
  return request;
}

/** For a run that is over. It asks only if something would be lost. */
export async function clean(daemon: Caller, { id }: Summary): Promise<void> {
  const remove = (force: boolean) =>
    whileBusy("collaborations", () => daemon.call(codingMethods.clean, { id, force }));
  const cleaned = await remove(false).catch(async (error: unknown) => {
    if (errorCodeOf(error) !== "conflict") throw error;
    const question = "Remove the worktrees, and lose what cannot be kept?";
    return (await confirm(question, messageOf(error), "Remove Anyway")) ? remove(true) : undefined;
  });
  if (!cleaned) return;
  const kept = cleaned.kept.map((ref) => ` ${keptInWords(ref)}.`);
  tell(`The worktrees are removed.${kept.join("")}`);
}
