import * as vscode from "vscode";
import { agentMethods } from "../../daemon/protocol/agents-api";
import type { Summary } from "../../daemon/protocol/collaboration";
import { collaborationMethods, MAX_USER_TEXT_CHARS } from "../../daemon/protocol/collaboration-api";
import { BridgeError } from "../../daemon/protocol/errors";
import { figure, pairName, standing } from "../../daemon/protocol/wording";
import type { Commands } from "../commands";
import type { DaemonLink } from "../daemon-link";
import { label } from "../text";
import { openResult, openVersionDiff } from "./documents";
import { hasResult, type RunNode, runTitle, type VersionNode } from "./rows";
import type { CollaborationsView } from "./view";

const PICKER_SIZE = 500;

export function collaborationCommands(link: DaemonLink, view: CollaborationsView): Commands {
  // Offered again until a run has started, so that a logged-out agent does not cost the typing.
  let unsentGoal = "";

  async function begin(start: () => Promise<Summary>): Promise<void> {
    const location = { viewId: "agentBridge.collaborations" };
    const run = await vscode.window.withProgress({ location }, start);
    await view.reveal(run.id);
  }

  return {
    async newCollaboration() {
      const goal = await askForGoal(unsentGoal);
      if (goal === undefined) return;
      unsentGoal = goal;
      await link.ensureRunning();
      const pair = await pickPair(link);
      if (!pair) return;
      const request = { goal, ...pair, workspace: workspaceFolder() };
      await begin(async () => {
        const run = await link.call(collaborationMethods.start, request);
        unsentGoal = "";
        return run;
      });
    },

    runDemo: () =>
      begin(async () => {
        await link.ensureRunning();
        return link.call(collaborationMethods.demo, { workspace: workspaceFolder() });
      }),

    async openResult(node?: RunNode) {
      const run = node?.run ?? (await pickRunWithResult(link));
      if (run) await openResult(link, run.id);
    },

    openVersion: (node: VersionNode) => openVersionDiff(node.run, node.version),
    showOlder: () => view.list.loadOlder(),
  };
}

function askForGoal(value: string): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: "New Collaboration (1/2)",
    prompt: "What should the two agents research and write a report on?",
    placeHolder: "Compare SQLite and Postgres for a single-server app with 50 writers",
    value,
    ignoreFocusOut: true,
    validateInput(goal) {
      if (goal.trim() === "") return "Type a goal.";
      if (goal.length <= MAX_USER_TEXT_CHARS) return undefined;
      return `A goal can have at most ${figure(MAX_USER_TEXT_CHARS)} characters.`;
    },
  });
}

async function pickPair(link: DaemonLink) {
  const { agents } = await link.call(agentMethods.list, {});
  const names = agents.map((agent) => agent.name);
  if (names.length === 0) {
    throw new BridgeError(
      "agent_unavailable",
      "No agent was found. Install Codex, Claude Code or Pi and log in to it. Run Demo needs none.",
    );
  }
  const mixed = names.flatMap((first) =>
    names.filter((second) => second !== first).map((second) => pairChoice(first, second)),
  );
  const doubled = names.map((name) => pairChoice(name, name));
  const picked = await vscode.window.showQuickPick([...mixed, ...doubled], {
    title: "New Collaboration (2/2)",
    placeHolder: "Which agents? They use your own logins.",
    ignoreFocusOut: true,
  });
  return picked?.seats;
}

function pairChoice(initiator: string, peer: string) {
  return {
    label: label(`${initiator} + ${peer}`),
    description: label(initiator === peer ? "two separate sessions" : `${initiator} goes first`),
    seats: { initiator: { agent: initiator }, peer: { agent: peer } },
  };
}

async function pickRunWithResult(link: DaemonLink): Promise<Summary | undefined> {
  const { collaborations } = await link.call(collaborationMethods.list, { limit: PICKER_SIZE });
  const choices = collaborations.filter(hasResult).map((run) => ({
    label: label(runTitle(run)),
    detail: label(`${standing(run)} · ${pairName(run)} · ${run.id}`),
    run,
  }));
  if (choices.length === 0) {
    throw new BridgeError("not_found", "No collaboration has a draft yet. Try Run Demo.");
  }
  const options = { title: "Open Result", matchOnDetail: true };
  return (await vscode.window.showQuickPick(choices, options))?.run;
}

function workspaceFolder(): string | undefined {
  return vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
}
