import { homedir } from "node:os";
import { join } from "node:path";
import prettyBytes from "pretty-bytes";
import * as vscode from "vscode";
import { excerpt } from "../../daemon/present/plain-text";
import type { Cleaned } from "../../daemon/present/upkeep-wording";
import { counted } from "../../daemon/present/wording";
import { codingMethods } from "../../daemon/protocol/coding-api";
import { type DiskUse, upkeepMethods } from "../../daemon/protocol/upkeep-api";
import { confirm, showInput, showPicker, tell, whileBusy } from "../ui/prompts";
import { label } from "../ui/text";
import type { Caller } from "./link";

type CleanedRun = Cleaned["runs"][number];

const DAY_MS = 24 * 60 * 60 * 1000;

const WHICH_RUNS = [
  { label: "Adopted", detail: "Their change is in your repository.", adopted: true, old: false },
  { label: "Older than…", detail: "Adopted or not.", adopted: false, old: true },
  { label: "Adopted, and older than…", adopted: true, old: true },
];

/** Shows the dry run, then removes only the worktrees that the user has seen and left ticked. */
export async function cleanUp(daemon: Caller): Promise<void> {
  const filter = await askWhichRuns(await daemon.call(upkeepMethods.disk, {}));
  if (!filter) return;
  const { runs } = await whileBusy("collaborations", () =>
    daemon.call(codingMethods.cleanMany, { ...filter, dryRun: true }),
  );
  const staying = runs.filter(({ outcome }) => outcome !== "removable");
  const choices = runs
    .filter(({ outcome }) => outcome === "removable")
    .map(({ id, goal }) => ({ label: label(goal), description: id, picked: true, id }));
  if (choices.length === 0) {
    tellOutcome("There are no such worktrees to remove.", staying);
    return;
  }

  const chosen = await showPicker(choices, {
    title: "Clean Up: Would Remove",
    placeHolder: "Nothing is removed yet. Untick the runs whose worktrees should stay.",
    canPickMany: true,
  });
  if (!chosen?.length) return;
  const question = `Remove the worktrees of ${counted(chosen.length, "run")}?`;
  const detail = "Each result, and any unmerged work, stays in its repository as a ref.";
  if (!(await confirm(question, detail, "Remove Worktrees"))) return;

  const cleaned: CleanedRun[] = [];
  await whileBusy("collaborations", async () => {
    for (const { id } of chosen)
      cleaned.push(...(await daemon.call(codingMethods.cleanMany, { ...filter, id })).runs);
  });
  const refused = cleaned.filter(({ outcome }) => outcome !== "removed");
  const count = counted(cleaned.length - refused.length, "run");
  tellOutcome(`Removed the worktrees of ${count}.`, [...refused, ...staying]);
}

async function askWhichRuns({ bytes }: DiskUse) {
  const use = bytes
    ? `Worktrees take ${prettyBytes(bytes.worktrees)} of the ${prettyBytes(bytes.total)} in use. `
    : "";
  const which = await showPicker(WHICH_RUNS, {
    title: "Clean Up: Runs",
    placeHolder: `${use}Whose should go? You see the list first.`,
  });
  if (!which?.old) return which && { adopted: which.adopted };
  const days = await showInput({
    title: "Clean Up: Age",
    prompt: "How many days ago did they end, or were they adopted?",
    value: "30",
    validateInput: (text) =>
      /^[1-9]\d{0,4}$/.test(text.trim()) ? undefined : "Type a number of days, such as 30.",
  });
  if (days === undefined) return undefined;
  return { adopted: which.adopted, olderThanMs: Number(days) * DAY_MS };
}

function tellOutcome(outcome: string, staying: CleanedRun[]): void {
  const reasons = staying.map(({ goal, problem }) => `“${excerpt(goal, 40)}”: ${problem ?? ""}`);
  const left = staying.length > 0 ? [`Left ${counted(staying.length, "run")}.`, ...reasons] : [];
  tell([outcome, ...left].join(" "));
}

export async function backUp(daemon: Caller): Promise<void> {
  const time = new Date().toISOString().slice(0, 19).replace(/[T:]/g, "-");
  const defaultUri = vscode.Uri.file(join(homedir(), `agent-bridge-${time}.tar.gz`));
  const target = await vscode.window.showSaveDialog({ title: "Back Up", defaultUri });
  if (!target) return;
  const { file, bytes, leftOut, needWorktrees } = await whileBusy("collaborations", () =>
    daemon.call(upkeepMethods.backup, { file: target.fsPath }),
  );
  const parts = [
    `Wrote ${file} (${prettyBytes(bytes)}).`,
    ...needWorktrees.map((id) => `Run ${id} is unfinished, and needs its worktrees to go on.`),
    `It leaves out: ${leftOut.join("; ")}`,
  ];
  tell(parts.join(" "));
}
