import { traitsOf } from "../../../daemon/present/modes";
import { isOver } from "../../../daemon/present/run";
import { counted } from "../../../daemon/present/wording";
import type { ChangedFile } from "../../../daemon/protocol/coding";
import type { Summary } from "../../../daemon/protocol/collaboration";
import { BridgeError } from "../../../daemon/protocol/errors";
import type { Caller } from "../../daemon/link";
import type { Commands } from "../../ui/commands";
import { showPicker } from "../../ui/prompts";
import { label } from "../../ui/text";
import { onRow } from "../../ui/tree";
import type { Details } from "../details";
import { choiceFor, onRun, type RunChoice } from "../pick-run";
import { runTitle } from "../title";
import { adopt, clean } from "./adoption";
import { type Comparison, type Comparisons, type Side, sideName, worktreesOf } from "./comparisons";
import { changeCommands } from "./confirm-commands";
import { type MultiDiffs, openFileDiff } from "./diffs";
import { openLog } from "./logs";
import { openInTerminal, openInWindow, type Worktree } from "./open-worktree";
import { fileChangeInWords, type FileNode, type WorktreeNode } from "./rows";

type Clicked = Partial<FileNode>;

const isCoding = (run: Summary) => traitsOf(run).changesCode;

function anyCodingRun(title: string): RunChoice {
  return {
    title,
    fits: isCoding,
    none: "There is no coding collaboration yet. Try Run Coding Demo.",
  };
}

const ENDED_CODING_RUN: RunChoice = {
  title: "Clean Worktrees",
  fits: (run) => isCoding(run) && isOver(run),
  none: "No coding collaboration is completed or cancelled.",
};

export function codingCommands(
  link: Caller,
  details: Details,
  comparisons: Comparisons,
  multiDiffs: MultiDiffs,
): Commands {
  async function compareTree({ run, side: to }: WorktreeNode): Promise<void> {
    const trees = worktreesOf(await details.of(run.id));
    const others = (["base", ...trees] as const).filter((side) => side !== to);
    const from = await pickSide(run, others, `Compare ${sideName(run, to)} With`);
    if (!from) return;
    const comparison = { run, from, to };
    const { files } = await comparisons.between(run.id, from, to);
    const picked = files.length === 0 ? { file: undefined } : await pickFile(files);
    if (!picked) return;
    await (picked.file ? openFileDiff(comparison, picked.file) : multiDiffs.open(comparison));
  }

  /** On the clicked worktree or, from the palette, on one that the user picks. */
  function onWorktree(
    title: string,
    act: (run: Summary, side: Side, clicked?: Clicked) => Promise<void>,
  ) {
    return onRun(link, anyCodingRun(title), async (run, clicked?: Clicked) => {
      const trees = worktreesOf(await details.of(run.id));
      const onlySide = trees.length === 0 ? "integration" : undefined;
      const side = clicked?.side ?? onlySide ?? (await pickSide(run, trees, "Which Worktree?"));
      if (side) await act(run, side, clicked);
    });
  }

  async function worktreeOf(run: Summary, side: Side): Promise<Worktree> {
    const tree = (await details.of(run.id)).code?.worktrees.find(({ name }) => name === side);
    if (tree) return { name: `${sideName(run, side)} · ${runTitle(run)}`, path: tree.path };
    throw new BridgeError("not_found", "That run has no worktrees now. Use Open All Changes.");
  }

  /** Of the clicked file, or of all in a worktree. */
  async function openUnseen(run: Summary, to: Side, clicked?: Clicked): Promise<void> {
    const path = clicked?.sighting?.file.path;
    const comparison: Comparison = { run, from: "base", to, sinceLastLook: true };
    const file = path && (await comparisons.filesOf(comparison)).find((each) => each.path === path);
    await (file ? openFileDiff(comparison, file) : multiDiffs.open(comparison));
  }

  return {
    openChanges: onRun(link, anyCodingRun("Open All Changes"), (run, clicked?: Clicked) =>
      multiDiffs.open({ run, from: "base", to: clicked?.side ?? "integration" }),
    ),
    openUnseen: onWorktree("Open Changes Since Last Look", openUnseen),
    openWorktreeWindow: onWorktree("Open Worktree in New Window", async (run, side) =>
      openInWindow(await worktreeOf(run, side)),
    ),
    openWorktreeTerminal: onWorktree("Open Worktree in Terminal", async (run, side) =>
      openInTerminal(await worktreeOf(run, side)),
    ),
    compareTree: onRow(compareTree),
    openChangedFile: ({ comparison, file }: { comparison: Comparison; file: ChangedFile }) =>
      openFileDiff(comparison, file),
    openRunLog: openLog,
    adopt: onRun(link, anyCodingRun("Adopt Which Change?"), (run) => adopt(link, run)),
    changeCommands: onRun(link, choiceFor("changeCommands", "coding collaboration"), (run) =>
      changeCommands(link, run),
    ),
    clean: onRun(link, ENDED_CODING_RUN, (run) => clean(link, run)),
  };
}

async function pickSide(run: Summary, sides: Side[], title: string): Promise<Side | undefined> {
  const choices = sides.map((side) => ({ label: label(sideName(run, side)), side }));
  return (await showPicker(choices, { title: label(title) }))?.side;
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
