import { posix } from "node:path";
import type * as vscode from "vscode";
import { adoptionInWords, commandInWords } from "../../../daemon/present/coding-wording";
import { isOver } from "../../../daemon/present/run";
import { counted, dateAndTime } from "../../../daemon/present/wording";
import type { ChangedFile, CodeDetail, CommandRun } from "../../../daemon/protocol/coding";
import type { Summary } from "../../../daemon/protocol/collaboration";
import { icon } from "../../ui/rows";
import { joined } from "../../ui/text";
import { group, type TreeNode } from "../../ui/tree";
import {
  type Changes,
  type Comparison,
  type Comparisons,
  type Side,
  sideName,
} from "./comparisons";
import { commandStanding } from "./logs";
import type { Sighting, ViewedFiles } from "./viewed";

export interface WorktreeNode extends TreeNode {
  run: Summary;
  side: Side;
}

export interface FileNode extends WorktreeNode {
  sighting: Sighting;
}

const FILE_ICONS: Record<ChangedFile["status"], vscode.ThemeIcon> = {
  added: icon("diff-added", "good"),
  deleted: icon("diff-removed", "bad"),
  modified: icon("diff-modified", "warning"),
  renamed: icon("diff-renamed"),
};

const OUTCOME_ICONS: Record<CommandRun["outcome"], vscode.ThemeIcon> = {
  running: icon("loading~spin"),
  passed: icon("pass", "good"),
  failed: icon("error", "bad"),
  no_tests: icon("warning", "warning"),
  timed_out: icon("watch", "bad"),
  interrupted: icon("circle-slash"),
  known_failures: icon("pass", "warning"),
};

export function codeNodes(run: Summary, code: CodeDetail, comparisons: Comparisons): TreeNode[] {
  const hasTrees = code.worktrees.length > 0;
  const showsTrees = hasTrees || code.files.length > 0;
  return [
    ...(showsTrees ? [worktreesNode(run, code, comparisons)] : []),
    ...commandNodes(run, code),
  ];
}

export function reviewedChangeNodes(
  run: Summary,
  files: ChangedFile[],
  comparisons: Comparisons,
): WorktreeNode[] {
  if (files.length === 0) return [];
  const side = "integration";
  const viewedCount = comparisons.viewed.countFor(run.id);
  const row = {
    id: `${run.id}/reviewed`,
    label: "Change under review",
    description: joined(counted(files.length, "file"), viewedCount > 0 && `${viewedCount} viewed`),
    icon: icon("git-pull-request"),
    contextValue: "reviewed",
    children: "collapsed" as const,
  };
  const load = async () =>
    fileNodes(
      { run, from: "base", to: side },
      await comparisons.between(run.id, "base", side),
      comparisons.viewed,
    );
  return [{ run, side, row, load }];
}

function worktreesNode(run: Summary, code: CodeDetail, comparisons: Comparisons) {
  const hasTrees = code.worktrees.length > 0;
  const flags = [code.files.length > 0 && "changed", isOver(run) && hasTrees && "cleanable"];
  const sides: Side[] = hasTrees ? ["integration", "initiator", "peer"] : ["integration"];
  const worktreeOf = async (side: Side) => {
    const changes = await comparisons.between(run.id, "base", side);
    return worktreeNode({ run, from: "base", to: side }, code, changes, comparisons.viewed);
  };
  return {
    run,
    row: {
      id: `${run.id}/worktrees`,
      label: "Worktrees",
      description: hasTrees ? undefined : "removed; the result is kept",
      tooltip: [`${code.repository}\nBase ${code.base}`],
      icon: icon("repo"),
      contextValue: ["worktrees", ...flags].filter(Boolean).join("."),
      children: "expanded" as const,
    },
    load: async () => [...remarkNodes(run, code), ...(await Promise.all(sides.map(worktreeOf)))],
  };
}

function remarkNodes(run: Summary, code: CodeDetail): TreeNode[] {
  const { conflict, notices, adoptions } = code;
  const cautions = [
    ...(conflict?.paths ?? []).map((path) => `Merge conflict in ${path}`),
    ...notices.map(({ path, detail }) => `${path}: ${detail}`),
  ];
  return [
    ...adoptions.map((adoption) => ({
      label: adoptionInWords(adoption),
      icon: icon("git-branch"),
    })),
    ...cautions.map((label) => ({ label, icon: icon("warning", "warning") })),
  ].map((remark, index) => ({ row: { id: `${run.id}/remark/${index}`, ...remark } }));
}

function worktreeNode(
  comparison: Comparison,
  code: CodeDetail,
  changes: Changes,
  viewed: ViewedFiles,
): WorktreeNode {
  const { run, to: side } = comparison;
  const { files } = changes;
  const seen = files.filter((file) => viewed.stateOf(run.id, side, file) === "viewed").length;
  const path = code.worktrees.find(({ name }) => name === side)?.path;
  const isMerge = side === "integration";
  const isWorking = run.working.some((seat) => seat === side);
  const count = files.length === 0 ? "no change" : `${counted(files.length, "file")} changed`;
  const unfolded = isMerge ? "expanded" : "collapsed";
  return {
    run,
    side,
    row: {
      id: `${run.id}/tree/${side}/${files.length > 0 ? "changed" : "clean"}`,
      label: sideName(run, side),
      description: joined(count, seen > 0 && `${seen} viewed`, isWorking && "working"),
      tooltip: [
        isMerge
          ? "Both agents' work, merged after each turn. This is what is tested, approved and adopted."
          : "This agent's files as they are now, against the base.",
        path,
      ],
      icon: icon(isMerge ? "git-merge" : "hubot"),
      contextValue: path ? "worktree.onDisk" : "worktree",
      children: files.length > 0 ? unfolded : undefined,
    },
    load: () => fileNodes(comparison, changes, viewed),
  };
}

export function fileChangeInWords(file: ChangedFile): string {
  const { status, oldPath, binary, addedLines, removedLines } = file;
  const lines = [addedLines > 0 && `+${addedLines}`, removedLines > 0 && `−${removedLines}`];
  const size = binary ? "binary" : lines.filter(Boolean).join(" ");
  return joined(status === "renamed" ? `renamed from ${oldPath}` : status, size);
}

function fileNodes(comparison: Comparison, changes: Changes, viewed: ViewedFiles): FileNode[] {
  const { run, to: side } = comparison;
  return changes.files.map((file) => {
    const sighting = { id: run.id, side, commit: changes.toCommit, file };
    const state = viewed.stateOf(run.id, side, file);
    const note = state === "changed" && "changed since you viewed it";
    const folder = file.path.includes("/") && posix.dirname(file.path);
    return {
      run,
      side,
      sighting,
      row: {
        id: `${run.id}/file/${side}/${file.path}`,
        label: posix.basename(file.path),
        description: joined(note && "changed again", folder, fileChangeInWords(file)),
        spoken: joined(folder, fileChangeInWords(file), note, state === "viewed" && state),
        // A word before it would leave no room for the name.
        icon: note ? icon("history", "warning") : FILE_ICONS[file.status],
        checkbox: { isChecked: state === "viewed", label: "Viewed" },
        contextValue: `file.${state}`,
        onClick: { command: "agentBridge.openChangedFile", argument: { comparison, file } },
      },
      check: (isChecked) => viewed.set(sighting, isChecked),
    };
  });
}

function commandNodes(run: Summary, { runs }: CodeDetail): TreeNode[] {
  const newestFirst = runs.toReversed();
  const own = newestFirst.filter(({ purpose }) => purpose !== "agent");
  const agents = newestFirst.filter(({ purpose }) => purpose === "agent");
  const nodesOf = (commands: CommandRun[]) => commands.map((command) => commandNode(run, command));
  const agentsRow = {
    id: `${run.id}/commands`,
    label: "The agents' own commands",
    description: String(agents.length),
    tooltip: ["These do not count for the gate."],
    icon: icon("terminal"),
  };
  const latest = own.find(({ purpose }) => purpose !== "probe");
  return group(
    {
      id: `${run.id}/tests`,
      label: "Test runs",
      description: latest && `${commandTitle(run, latest)}: ${commandStanding(latest)}`,
      icon: latest ? OUTCOME_ICONS[latest.outcome] : icon("beaker"),
    },
    [...nodesOf(own), ...group(agentsRow, nodesOf(agents))],
  );
}

function commandTitle(run: Summary, ran: CommandRun): string {
  const { purpose, tree, commit, command } = ran;
  if (purpose === "agent" && tree !== "fresh") return `${sideName(run, tree)}: ${command}`;
  if (purpose === "gate") return `Commit ${commit.slice(0, 7)}`;
  return purpose === "base" ? "Base" : commandInWords(ran);
}

function commandNode(run: Summary, command: CommandRun): TreeNode {
  return {
    row: {
      id: `${run.id}/command/${command.id}`,
      label: commandTitle(run, command),
      description: commandStanding(command),
      tooltip: [command.command, `Run ${command.id}, ${dateAndTime(command.startedAt)}`],
      icon: command.purpose === "probe" ? icon("beaker") : OUTCOME_ICONS[command.outcome],
      onClick: { command: "agentBridge.openRunLog", argument: { id: run.id, run: command.id } },
    },
  };
}
