import * as vscode from "vscode";
import { agentMethods } from "../../daemon/protocol/agents-api";
import type { Mode, Summary } from "../../daemon/protocol/collaboration";
import { collaborationMethods, MAX_USER_TEXT_CHARS } from "../../daemon/protocol/collaboration-api";
import { BridgeError } from "../../daemon/protocol/errors";
import { figure } from "../../daemon/protocol/wording";
import type { Commands } from "../commands";
import type { DaemonLink } from "../daemon-link";
import { whileBusy } from "../prompts";
import { label } from "../text";
import { openResult, openVersionDiff } from "./documents";
import { onRun } from "./pick-run";
import { hasResult, type VersionChoice } from "./rows";
import type { CollaborationsView } from "./view";

export function collaborationCommands(link: DaemonLink, view: CollaborationsView): Commands {
  // Offered again until a run has started, so that a logged-out agent does not cost the typing.
  let unsentGoal = "";

  async function begin(start: () => Promise<Summary>): Promise<void> {
    await view.reveal(await whileBusy("collaborations", start));
  }

  const runDemo = (mode: Exclude<Mode, "review">) =>
    begin(async () => {
      await link.ensureRunning();
      return link.call(collaborationMethods.demo, { mode, workspace: workspaceFolder() });
    });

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

    runDemo: () => runDemo("report"),
    runCodingDemo: () => runDemo("collaborative_coding"),

    openResult: onRun(
      link,
      {
        title: "Open Result",
        fits: hasResult,
        none: "No collaboration has a draft yet. Try Run Demo.",
      },
      (run) => openResult(link, run.id),
    ),

    openVersion: (node: VersionChoice) => openVersionDiff(node.run, node.version),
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

function workspaceFolder(): string | undefined {
  return vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
}
