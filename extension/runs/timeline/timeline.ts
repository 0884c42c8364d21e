import * as vscode from "vscode";
import { excerpt } from "../../../daemon/present/plain-text";
import type { Detail, Message } from "../../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import type { BridgeEvent } from "../../../daemon/protocol/events";
import type { Caller, DaemonLink } from "../../daemon/link";
import type { Commands } from "../../ui/commands";
import type { LiveText } from "../../ui/pages/messages";
import type { Actions, Content } from "../../ui/pages/page";
import { Pages } from "../../ui/pages/pages";
import { titleOf } from "../next-steps";
import { onRun } from "../pick-run";
import { runTitle } from "../rows";
import { type Controls, timelineView } from "./view";

const TAB_CHARACTERS = 36;

export function timelineCommands(context: vscode.ExtensionContext, link: DaemonLink): Commands {
  const pages = new Pages(context, link, "agentBridge.timeline", (id) => new Timeline(link, id));
  const none = "There is no collaboration yet. Try Run Demo.";
  return {
    openTimeline: onRun(link, { title: "Open Timeline", fits: () => true, none }, ({ id }) =>
      pages.open(id, vscode.ViewColumn.Active),
    ),
  };
}

class Timeline implements Content {
  constructor(
    private readonly daemon: Caller,
    private readonly id: string,
  ) {}

  async read(actions: Actions) {
    const { daemon, id } = this;
    const [run, messages, { turns }] = await Promise.all([
      daemon.call(collaborationMethods.get, { id }),
      this.readMessages(),
      daemon.call(collaborationMethods.turns, { id }),
    ]);
    const view = timelineView({ run, messages, turns }, controlsOf(run, actions));
    return { tab: excerpt(runTitle(run), TAB_CHARACTERS), view };
  }

  async readLive(): Promise<LiveText> {
    return (await this.daemon.call(collaborationMethods.live, { id: this.id })).turns;
  }

  notice({ topic, subject, payload }: BridgeEvent) {
    if (topic !== "collaboration" || subject !== this.id) return undefined;
    if (payload.type === "output") return undefined;
    return payload.type === "stream" ? "live" : "view";
  }

  async submit(text: string, idempotencyKey: string): Promise<boolean> {
    await this.daemon.call(collaborationMethods.say, { id: this.id, text, idempotencyKey });
    return true;
  }

  private async readMessages(): Promise<Message[]> {
    const all: Message[] = [];
    for (let more = true; more;) {
      const after = all.at(-1)?.id;
      const page = await this.daemon.call(collaborationMethods.messages, { id: this.id, after });
      all.push(...page.messages);
      more = page.more;
    }
    return all;
  }
}

/** The same commands as the sidebar's rows have. */
function controlsOf(run: Detail, actions: Actions): Controls {
  const command = (name: string, argument: object) => () =>
    vscode.commands.executeCommand(`agentBridge.${name}`, argument);
  return {
    control: (name, isPrimary) =>
      actions.add(name, titleOf(name), command(name, { run }), isPrimary),
    version: ({ version }, label) =>
      actions.add(`v${version}`, label, command("openVersion", { id: run.id, version })),
    output: ({ id }) =>
      actions.add(`run/${id}`, "Show Output", command("openRunLog", { id: run.id, run: id })),
    item: ({ id }, label, isPrimary) =>
      actions.add(id, label, command("openItem", { id: run.id, item: id }), isPrimary),
  };
}
