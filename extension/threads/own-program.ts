import { randomBytes } from "node:crypto";
import * as vscode from "vscode";
import { errorCodeOf } from "../../daemon/host/errors";
import { dateAndTime } from "../../daemon/present/wording";
import { agentMethods } from "../../daemon/protocol/agents-api";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { BridgeError } from "../../daemon/protocol/errors";
import { MAX_LISTED_SESSIONS, sessionMethods } from "../../daemon/protocol/session-api";
import type { Caller, DaemonLink } from "../daemon/link";
import { AS_NODE } from "../setup/command-line";
import type { Commands } from "../ui/commands";
import { confirm, showPicker, tell } from "../ui/prompts";
import { label } from "../ui/text";

const RECENT_THREADS = 50;

/** The commands that reach an agent's own program: its terminal, its sessions and its commands. */
export function ownProgramCommands(context: vscode.ExtensionContext, link: DaemonLink): Commands {
  const show = (thread: string) => vscode.commands.executeCommand("agentBridge.openThread", thread);

  return {
    async openInTerminal(given?: unknown) {
      const thread = await threadFor(link, given, "Open Thread in Terminal");
      if (thread === undefined) return;
      const program = context.asAbsolutePath("dist/cli.js");
      const terminal = vscode.window.createTerminal({
        name: "Agent Bridge",
        shellPath: process.execPath,
        shellArgs: [program, "thread", "open", "--pause-on-error", "--", thread],
        env: { ...AS_NODE, NODE_OPTIONS: null },
        // Revived after a restart, it would take the session from the thread unasked.
        isTransient: true,
      });
      terminal.show();
    },

    async copySession() {
      await link.ensureRunning();
      const session = (await pickSession(link))?.session;
      if (!session) return;
      const { id, agent, cwd: folder } = session;
      const thread = `editor-${randomBytes(4).toString("hex")}`;
      const copy = () => link.call(sessionMethods.copy, { thread, session: id, agent });
      try {
        await copy();
      } catch (error) {
        if (errorCodeOf(error) !== "unauthorized") throw error;
        const detail = `This adds ${folder} to agents.${agent}.roots in the configuration, which also holds for requests from chat.`;
        if (!(await confirm(`May ${agent} work in this folder?`, detail, "Allow This Folder")))
          return;
        await link.call(agentMethods.allowFolder, { agent, folder });
        await copy();
      }
      await show(thread);
    },

    async runAgentCommand(given?: unknown) {
      const title = "Run Agent Command";
      const thread = await threadFor(link, given, title);
      if (thread === undefined) return;
      const { commands } = await link.call(sessionMethods.commands, { thread });
      const picked = await showPicker(
        commands.map(({ name, description }) => ({
          label: label(`/${name}`),
          description: label(description),
          command: name,
        })),
        { title, placeHolder: "To add text to one, type both in the thread" },
      );
      if (!picked) return;
      await link.call(conversationMethods.send, { thread, command: picked.command, text: "" });
      await show(thread);
    },
  };
}

/** Text that starts with a slash is a command only if the agent has one of that name. */
export async function commandIn(daemon: Caller, thread: string, typed: string) {
  const [, command, text = ""] = /^\/([^\s/]+)(?:\s+([^]*))?$/.exec(typed.trim()) ?? [];
  if (command === undefined) return undefined;
  const offered = await daemon.call(sessionMethods.commands, { thread }).catch((error: unknown) => {
    if (errorCodeOf(error) === "invalid_input") return undefined;
    throw error;
  });
  return offered?.commands.some(({ name }) => name === command) ? { command, text } : undefined;
}

async function threadFor(link: DaemonLink, given: unknown, title: string) {
  await link.ensureRunning();
  if (typeof given === "string") return given;
  const { threads } = await link.call(conversationMethods.list, { limit: RECENT_THREADS });
  const items = threads
    .filter(({ sessionId }) => sessionId !== null)
    .map((thread) => ({
      label: label(thread.title ?? thread.name),
      description: label(`${thread.agent} · ${dateAndTime(thread.updatedAt)}`),
      thread: thread.name,
    }));
  if (items.length > 0) return (await showPicker(items, { title }))?.thread;
  throw new BridgeError("not_found", "No thread has a session yet. Ask an agent something first.");
}

async function pickSession(daemon: Caller) {
  const { sessions, problems } = await daemon.call(sessionMethods.list, {
    limit: MAX_LISTED_SESSIONS,
  });
  if (sessions.length === 0) {
    const none = "No Codex or Claude Code session of your own was found.";
    throw new BridgeError("not_found", [none, ...problems].join(" "));
  }
  if (problems.length > 0) tell(problems.join(" "), "warning");
  const items = sessions.map((session) => ({
    label: label(session.title || session.shortId),
    description: label(`${session.agent} · ${dateAndTime(session.updatedAt)}`),
    detail: label(session.cwd),
    session,
  }));
  return showPicker(items, {
    title: "Go On from a Session",
    placeHolder: "The thread gets a copy. Your session stays as it is",
    matchOnDetail: true,
  });
}
