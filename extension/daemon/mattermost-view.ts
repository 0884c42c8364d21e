import type * as vscode from "vscode";
import { capitalized, dateAndTime, mattermostStanding } from "../../daemon/present/wording";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import type { MattermostStatus } from "../../daemon/protocol/mattermost-api";
import { icon, type RowSpec } from "../ui/rows";
import { Tree, type TreeNode } from "../ui/tree";
import type { DaemonLink } from "./link";

const STATE_ICONS: Record<MattermostStatus["state"], vscode.ThemeIcon> = {
  connecting: icon("loading~spin"),
  connected: icon("circle-large-filled", "good"),
  standby: icon("circle-large-outline"),
  disconnected: icon("debug-disconnect", "warning"),
  refused: icon("error", "bad"),
};

/** The Mattermost tree: the connection, and what stands in its way. */
export function showMattermost(link: DaemonLink): Tree {
  async function roots(): Promise<TreeNode[]> {
    const { mattermost } = await link.call(daemonMethods.status, {});
    return mattermost ? rowsOf(mattermost).map((row) => ({ row })) : [];
  }
  return new Tree("mattermost", link, roots, ({ topic }) => topic === "mattermost");
}

function rowsOf(status: MattermostStatus): RowSpec[] {
  const { url, state, reason, problems } = status;
  const server = {
    id: "server",
    lead: state === "connected" ? undefined : capitalized(state),
    label: url.replace(/^https?:\/\//, ""),
    description: mattermostStanding(status),
    icon: STATE_ICONS[state],
    contextValue: `mattermost.${state}`,
  };
  const troubles = [
    ...(reason === null ? [] : [{ label: reason }]),
    ...problems.map(({ at, text }) => ({ label: text, description: dateAndTime(at) })),
  ];
  return [
    server,
    ...troubles.map((trouble, index) => ({
      id: `problem/${index}`,
      icon: icon("warning", "warning"),
      ...trouble,
    })),
  ];
}
