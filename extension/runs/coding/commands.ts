import { traitsOf } from "../../../daemon/present/modes";
import { isOver } from "../../../daemon/present/run";
import { counted } from "../../../daemon/present/wording";
import type { ChangedFile } from "../../../daemon/protocol/coding";
import type { Summary } from "../../../daemon/protocol/collaboration";
import type { Caller } from "../../daemon/link";
import type { Commands } from "../../ui/commands";
import { showPicker } from "../../ui/prompts";
import { label } from "../../ui/text";
import { onRow } from "../../ui/tree";
import type { Details } from "../details";
import { choiceFor, onRun } from "../pick-run";
import { adopt, clean } from "./adoption";
import { type Comparison, type Comparisons, type Side, sideName } from "./comparisons";
import { changeCommands } from "./confirm-commands";
import { type MultiDiffs, openFileDiff } from "./diffs";
import { openLog } from "./logs";
import { fileChangeInWords, type WorktreeNode } from "./rows";

interface Parts {
  link: Caller;
  details: Details;
  comparisons: Comparisons;
  multiDiffs: MultiDiffs;
}

const isCoding = (run: Summary) => traitsOf(run).changesCode;

export function codingCommands({ link, details, comparisons, multiDiffs }: Parts): Commands {
  const none = "There is no coding collaboration yet. Try Run Coding Demo.";

  async function compareTree({ run, side: to }: WorktreeNode): Promise<void> {
    const trees = (await details.of(run.id)).code?.worktrees.map(({ name }) => name) ?? [];
    const from = await pickSide(run, to, ["base", ...trees]);
    if (!from) return;
    const comparison = { run, from, to };
    const { files } = await comparisons.between(run.id, from, to);
    const picked = files.length === 0 ? { file: undefined } : await pickFile(files);
    if (!picked) return;
    await (picked.file ? openFileDiff(comparison, picked.file) : multiDiffs.open(comparison));
  }

  return {
    openChanges: (clicked?: Partial<WorktreeNode>) =>
      onRun(link, { title: "Open All Changes", fits: isCoding, none }, (run) =>
        multiDiffs.open({ run, from: "base", to: clicked?.side ?? "integration" }),
      )(clicked),
    compareTree: onRow(compareTree),
    openChangedFile: ({ comparison, file }: { comparison: Comparison; file: ChangedFile }) =>
      openFileDiff(comparison, file),
    openRunLog: openLog,
    adopt: onRun(link, { title: "Adopt Which Change?", fits: isCoding, none }, (run) =>
      adopt(link, run),
    ),
    changeCommands: onRun(link, choiceFor("changeCommands", "coding collaboration"), (run) =>
      changeCommands(link, run),
    ),
    clean: onRun(
      link,
      {
        title: "Clean Worktrees",
        fits: (run) => isCoding(run) && isOver(run),
        none: "No coding collaboration is completed or cancelled.",
      },
      (run) => clean(link, run),
    ),
  };
}

async function pickSide(run: Summary, to: Side, sides: Side[]): Promise<Side | undefined> {
  const choices = sides
    .filter((side) => side !== to)
    .map((side) => ({ label: label(sideName(run, side)), side }));
  const title = label(`Compare ${sideName(run, to)} With`);
  return (await showPicker(choices, { title }))?.side;
}

function pickFile(files: ChangedFile[]): Thenable<{ file?: ChangedFile } | undefined> {
  const choices = [
    { label: "All changes", description: counted(files.length, "file"), file: undefined },
    ...files.map((file) => ({
      label: label(file.path),
      description: label(fileChangeInWords(file)),
      file,
    })),
  ];
  return showPicker(choices, { title: "Open Which File?" });
}
