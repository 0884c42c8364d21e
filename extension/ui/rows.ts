import * as vscode from "vscode";
import { label, tooltip } from "./text";

export interface RowSpec {
  /** Lets the editor keep a row selected and expanded while its text changes. */
  id: string;
  /** Drawn before the label, since a narrow sidebar cuts off the end of a row: its status. */
  lead?: string;
  label: string;
  description?: string;
  /** What a screen reader says after the label, if that is not the description. */
  spoken?: string;
  checkbox?: { isChecked: boolean; label: string };
  tooltip?: (string | null | undefined)[];
  icon: vscode.ThemeIcon;
  /** What the manifest's menus match on. */
  contextValue?: string;
  children?: "collapsed" | "expanded";
  onClick?: { command: string; argument?: unknown };
}

const COLLAPSIBLE_STATE = {
  collapsed: vscode.TreeItemCollapsibleState.Collapsed,
  expanded: vscode.TreeItemCollapsibleState.Expanded,
};

/** The one way to make a tree row, so that no text in one is read as markup. */
export function row(spec: RowSpec): vscode.TreeItem {
  const { children, onClick, lead, description, spoken = description, checkbox } = spec;
  const text = label(lead ? `${lead} · ${spec.label}` : spec.label);
  const item = new vscode.TreeItem(text, children && COLLAPSIBLE_STATE[children]);
  item.id = spec.id;
  item.description = description && label(description);
  item.tooltip = tooltip(...(spec.tooltip ?? [spec.label, spoken]));
  item.accessibilityInformation = {
    label: label(spec.label) + (spoken ? `, ${label(spoken)}` : ""),
  };
  item.checkboxState = checkbox && {
    state: vscode.TreeItemCheckboxState[checkbox.isChecked ? "Checked" : "Unchecked"],
    tooltip: checkbox.label,
    accessibilityInformation: { label: checkbox.label },
  };
  item.iconPath = spec.icon;
  item.contextValue = spec.contextValue;
  item.command = onClick && {
    command: onClick.command,
    title: "Open",
    arguments: [onClick.argument],
  };
  return item;
}

const COLORS = {
  good: "testing.iconPassed",
  warning: "list.warningForeground",
  bad: "list.errorForeground",
};

export function icon(name: string, tone?: keyof typeof COLORS): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, tone && new vscode.ThemeColor(COLORS[tone]));
}
