import { join } from "node:path";
import * as vscode from "vscode";
import { readMessages } from "../../../daemon/client/pages";
import { excerpt } from "../../../daemon/present/plain-text";
import { resultFileOf } from "../../../daemon/present/run";
import type { CommandRun } from "../../../daemon/protocol/coding";
import { codingMethods } from "../../../daemon/protocol/coding-api";
import type { Detail } from "../../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import type { BridgeEvent } from "../../../daemon/protocol/events";
import type { Draft, Drafts } from "../../composer/drafts";
import type { Caller, DaemonLink } from "../../daemon/link";
import type { Commands } from "../../ui/commands";
import { fileNamed, fileWithin, withoutRoot } from "../../ui/pages/file-references";
import type { Live, LiveText } from "../../ui/pages/messages";
import { type Actions, type Content, pagesOf } from "../../ui/pages/page";
import { workspaceUri } from "../../ui/workspace";
import { openFileDiff } from "../coding/diffs";
import { baseUri, codeUri } from "../coding/files";
import { titleOf } from "../next-steps";
import { onRun } from "../pick-run";
import { sourceUri } from "../sources";
import { runTitle } from "../title";
import { commandKey } from "./entries";
import { GUIDE } from "./questions";
import { type Controls, timelineView } from "./view";

const TAB_CHARACTERS = 36;
const OUTPUT_LINES = 12;
const OUTPUT_CHARS = 2000;

export function timelineCommands(
  context: vscode.ExtensionContext,
  link: DaemonLink,
  drafts: Drafts,
): Commands {
  const pages = pagesOf(
    context,
    link,
    "agentBridge.timeline",
    (id) => new Timeline(link, id, drafts.of(`run/${id}`)),
  );
  const none = "There is no collaboration yet. Try Run Demo.";
  return {
    openTimeline: onRun(link, { title: "Open Timeline", fits: () => true, none }, ({ id }) =>
      pages.open(id),
    ),
  };
}

class Timeline implements Content {
  private runningCommands: CommandRun[] = [];

  constructor(
    private readonly daemon: Caller,
    private readonly id: string,
    readonly draft: Draft,
  ) {}

  async read(actions: Actions) {
    const { daemon, id } = this;
    const [run, messages, { turns }] = await Promise.all([
      daemon.call(collaborationMethods.get, { id }),
      readMessages(daemon, id),
      daemon.call(collaborationMethods.turns, { id }),
    ]);
    const hasText = resultFileOf(run) !== undefined && run.draftVersion > 0;
    const draft = hasText
      ? await daemon.call(collaborationMethods.draft, { id, version: run.draftVersion })
      : undefined;
    this.runningCommands = run.code?.runs.filter(({ outcome }) => outcome === "running") ?? [];
    const record = { run, messages, turns, result: draft?.content };
    const view = timelineView(record, controlsOf(daemon, run, actions));
    return { tab: excerpt(runTitle(run), TAB_CHARACTERS), view };
  }

  async readLive(): Promise<LiveText> {
    const [{ turns }, outputs] = await Promise.all([
      this.daemon.call(collaborationMethods.live, { id: this.id }),
      Promise.all(this.runningCommands.map((command) => this.readOutput(command))),
    ]);
    return [...turns, ...outputs];
  }

  notice({ topic, subject, payload }: BridgeEvent) {
    if (topic !== "collaboration" || subject !== this.id) return undefined;
    if (payload.type === "output") return undefined;
    return payload.type === "stream" ? "live" : "view";
  }

  async submit(text: string, idempotencyKey: string, way: string): Promise<void> {
    const { daemon, id } = this;
    if (way === GUIDE) await daemon.call(collaborationMethods.say, { id, text, idempotencyKey });
    else await daemon.call(collaborationMethods.decide, { id, item: way, text });
  }

  /** The agents' lines are those of the change, which the user's own files may not hold. */
  async locate(written: string): Promise<vscode.Uri> {
    const { id } = this;
    const { code, snapshot, repository, dir } = await this.daemon.call(collaborationMethods.get, {
      id,
    });
    const folders = repository === null ? [] : [repository];
    const worktrees = code?.worktrees.map(({ path }) => path) ?? [];
    const named = withoutRoot([...worktrees, ...folders], written);
    const changed = code?.files ?? (snapshot?.coverage?.name ? snapshot.files : []);
    if (repository !== null && code?.folder) folders.push(join(repository, code.folder));
    const file = await fileNamed(changed, named, folders, code?.folder);
    if (file?.status === "deleted") return baseUri(id, file.path);
    if (file) return codeUri(file.path, { id, side: "integration", as: "after" });
    const sources = join(dir, "source");
    const found = await fileWithin([...folders, sources], named);
    const source = await fileWithin([sources], named).catch(() => undefined);
    return found === source ? sourceUri(found) : workspaceUri(found);
  }

  private async readOutput(command: CommandRun): Promise<Live> {
    // A command has no log until it has started.
    const log = await this.daemon
      .call(codingMethods.log, { id: this.id, run: command.id })
      .catch(() => ({ tail: "" }));
    const lines = log.tail
      .slice(-OUTPUT_CHARS)
      .trimEnd()
      .split(/\r\n?|\n/);
    const output = lines.slice(-OUTPUT_LINES).join("\n");
    return { id: commandKey(command), text: "", progress: null, output };
  }
}

/** The same commands as the sidebar's rows have. */
function controlsOf(daemon: Caller, run: Detail, actions: Actions): Controls {
  const command = (name: string, argument: object) => () =>
    vscode.commands.executeCommand(`agentBridge.${name}`, argument);
  return {
    control: (name, isPrimary) =>
      actions.add(name, titleOf(name), command(name, { run }), isPrimary),
    followUpWithText: () =>
      actions.add("reuse", "Use for a Follow-Up…", (goal) => command("followUp", { run, goal })()),
    version: ({ version }, label) =>
      actions.add(`v${version}`, label, command("openVersion", { id: run.id, version })),
    output: ({ id }) =>
      actions.add(`run/${id}`, "Show Output", command("openRunLog", { id: run.id, run: id })),
    item: ({ id }, label) => actions.add(id, label, command("openItem", { id: run.id, item: id })),
    decide: ({ id: item }, label, text) => {
      const decide = () => daemon.call(collaborationMethods.decide, { id: run.id, item, text });
      return actions.add(`${item}/${text}`, label, decide, text === "yes");
    },
    change: (file) =>
      actions.add(`change/${file.path}`, file.path, async () => {
        const { files } = await daemon.call(codingMethods.changes, { id: run.id });
        const found = files.find(({ path }) => path === file.path);
        if (found) await openFileDiff({ run, from: "base", to: "integration" }, found);
      }),
    source: (name) =>
      actions.add(`source/${name}`, name, async () => {
        const path = await fileWithin([join(run.dir, "source")], name);
        await vscode.commands.executeCommand("vscode.open", sourceUri(path));
      }),
  };
}
