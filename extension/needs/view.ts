import * as vscode from "vscode";
import type { Commands } from "../ui/commands";
import { showPicker, tell } from "../ui/prompts";
import { icon } from "../ui/rows";
import { label } from "../ui/text";
import { group, onRow, type TreeNode } from "../ui/tree";
import { type Need, needInWords } from "./needs";
import type { NeedsWatcher } from "./watcher";

interface NeedNode extends TreeNode {
  needs: Need[];
}

const ICONS: Record<Need["kind"], string> = {
  answer: "question",
  start: "debug-pause",
  look: "warning",
};

/** The first row of the Collaborations tree, whatever its filter. */
export function needNodes(needs: Need[]): NeedNode[] {
  const row = {
    id: "needs",
    label: "Needs you",
    description: String(needs.length),
    tooltip: ["From every run, thread and routine, in any folder."],
    icon: icon("bell-dot", "warning"),
    contextValue: needs.some(({ kind }) => kind === "look") ? "need.look" : undefined,
    children: "expanded" as const,
  };
  return group(row, needs.map(needNode)).map((node) => ({ ...node, needs }));
}

function needNode(need: Need): NeedNode {
  return {
    needs: [need],
    row: {
      id: `need/${need.key}`,
      label: needInWords(need),
      description: need.origin,
      icon: icon(ICONS[need.kind], "warning"),
      contextValue: `need.${need.kind}`,
      onClick: need.button,
    },
  };
}

export function needCommands(watcher: NeedsWatcher): Commands {
  return {
    async showNeeds() {
      const choices = watcher.current.map((need) => ({
        label: `$(${ICONS[need.kind]}) ${label(needInWords(need))}`,
        detail: label(need.origin),
        need,
      }));
      if (choices.length === 0) {
        tell("Nothing needs you.");
        return;
      }
      const picked = await showPicker(choices, { title: "What Needs You", matchOnDetail: true });
      if (!picked) return;
      const { command, argument } = picked.need.button;
      await vscode.commands.executeCommand(command, argument);
    },
    dismissNeed: onRow(({ needs }: NeedNode) => watcher.dismiss(needs)),
  };
}
