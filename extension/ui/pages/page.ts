import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import { messageOf } from "../../../daemon/host/errors";
import type { BridgeEvent } from "../../../daemon/protocol/events";
import type { Draft } from "../../composer/drafts";
import type { DaemonLink, LinkState } from "../../daemon/link";
import { failureInWords, offerFixes } from "../failures";
import { label } from "../text";
import type {
  Action,
  FileReference,
  FromPage,
  LiveText,
  PageView,
  ToPage,
  Typed,
} from "./messages";
import { offlineView } from "./offline";
import { Panels } from "./panels";
import { readable } from "./readable";

const PAUSE_MS = 100;
const OUTPUT_EVERY_MS = 1000;

/** The buttons of one drawing of a page, and what each of them does. */
export class Actions {
  private readonly handlers = new Map<string, (text?: string) => unknown>();

  /** The id must name the thing acted on, since a click may come from an earlier drawing. */
  add(id: string, label: string, handler: (text?: string) => unknown, isPrimary = false): Action {
    this.handlers.set(id, handler);
    return { id, label, isPrimary };
  }

  async run(id: string, text?: string): Promise<void> {
    await this.handlers.get(id)?.(text);
  }
}

/** What one page is about. It reads stored state, so that it needs no event to be complete. */
export interface Content {
  worksWithoutDaemon?: boolean;
  /** Holds what is in its box. */
  readonly draft?: Draft;
  read(actions: Actions): Promise<{ tab: string; view: PageView }>;
  readLive?(): Promise<LiveText>;
  /** Says which part of the page the event has outdated, if any. */
  notice?(event: BridgeEvent): "view" | "live" | undefined;
  /** The key stays the same until the draft changes, so a repeat takes effect once. */
  submit?(text: string, key: string, way: string): Promise<void>;
  /** Where a `file:line` in its text leads. It throws if that is not a file of this work. */
  locate?(path: string): Promise<vscode.Uri>;
}

const OFFLINE: Record<Exclude<LinkState, "connected">, { status: string; text: string }> = {
  connecting: { status: "not connected", text: "Connecting to the daemon…" },
  stopped: { status: "daemon stopped", text: "The daemon was stopped, so no agent is working." },
  failed: {
    status: "daemon not running",
    text: 'The daemon is not running, so no agent is working. "Agent Bridge: Show Log" says why.',
  },
};

/** The pages of one kind, such as timelines. */
export function pagesOf(
  context: vscode.ExtensionContext,
  link: DaemonLink,
  viewType: string,
  contentOf: (subject: string, panel: vscode.WebviewPanel) => Content,
): Panels<string, Page> {
  return new Panels(context, {
    viewType,
    entry: "page",
    options: { enableFindWidget: true },
    hostFor: (panel, subject) => new Page(panel, contentOf(subject, panel), link),
  });
}

/** Keeps one webview in step with its content. */
class Page {
  readonly refresh = refresher(
    () => this.draw(),
    (error) => this.showTrouble(error),
  );
  private readonly refreshLive = refresher(
    () => this.drawLive(),
    (error) => this.showTrouble(error),
  );
  private actions = new Actions();
  /** A hidden page loses its document, and gets this back even if the daemon is down by then. */
  private lastView: PageView | undefined;
  private lastLive: LiveText = [];
  private outputTimer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(
    readonly panel: vscode.WebviewPanel,
    private readonly content: Content,
    private readonly link: DaemonLink,
  ) {
    const listeners = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message: FromPage) => this.receive(message)),
      link.onDidChangeState(this.refresh),
      link.onEvent((event) => {
        const outdated = content.notice?.(event);
        if (outdated === "view") this.refresh();
        if (outdated === "live") this.refreshLive();
      }),
    );
    panel.onDidDispose(() => {
      this.isClosed = true;
      clearTimeout(this.outputTimer);
      listeners.dispose();
    });
  }

  private get isInSight(): boolean {
    return !this.isClosed && this.panel.visible;
  }

  /** Undefined while the page can be read afresh. */
  private get offline() {
    const { state } = this.link;
    return state === "connected" || this.content.worksWithoutDaemon ? undefined : OFFLINE[state];
  }

  private async receive(message: FromPage): Promise<void> {
    try {
      await this.handle(message);
    } catch (error) {
      if (message.type === "submit") this.post({ type: "refused", text: failureInWords(error) });
      else void offerFixes(error, {});
    }
    if (message.type !== "typed") this.refresh();
  }

  private async handle(message: FromPage): Promise<void> {
    switch (message.type) {
      case "ready":
        this.showDraft();
        this.showLastView();
        return;
      case "typed":
        this.keep(message.typed);
        return;
      case "action":
        return this.actions.run(message.id, message.text);
      case "startDaemon":
        return vscode.commands.executeCommand("agentBridge.startDaemon");
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
      case "openFile":
        return this.openFile(message.file);
      case "submit":
        return this.submit(message.text, message.way);
    }
  }

  private showDraft(): void {
    const unsent = this.content.draft?.unsent;
    if (unsent) this.post({ type: "typed", typed: { draft: unsent.text, way: unsent.values.way } });
  }

  private keep({ draft: text, way }: Typed): void {
    this.content.draft?.change({ text, values: text !== "" && way !== undefined ? { way } : {} });
  }

  private async submit(text: string, way: string): Promise<void> {
    const { draft } = this.content;
    if (!draft) return;
    await this.content.submit?.(text, draft.unsent.key, way);
    // The page may be hidden or closed by now, and so cannot be left to empty the box.
    if (draft.unsent.text === text) this.keep({ draft: "" });
    this.post({ type: "submitted", text });
  }

  private async openFile({ path, line }: FileReference): Promise<void> {
    const uri = await this.content.locate?.(path);
    const start = new vscode.Position(Math.max(line - 1, 0), 0);
    const options = { selection: new vscode.Range(start, start) };
    if (uri) await vscode.commands.executeCommand("vscode.open", uri, options);
  }

  private async draw(): Promise<void> {
    if (!this.isInSight) return;
    if (this.offline) {
      this.showTrouble();
      return;
    }
    const actions = new Actions();
    const { tab, view } = await this.content.read(actions);
    const live = await this.readLive();
    if (this.isClosed) return;
    this.actions = actions;
    this.lastView = view;
    this.lastLive = live;
    this.panel.title = label(tab);
    this.showLastView();
    this.post({ type: "trouble", trouble: null });
  }

  private async drawLive(): Promise<void> {
    if (!this.isInSight) return;
    const live = await this.readLive();
    // What has just ended stays until the view that holds its stored text has come.
    const ended = this.lastLive.filter(({ id }) => !live.some((each) => each.id === id));
    this.lastLive = [...ended, ...live];
    this.post({ type: "live", live: this.lastLive });
  }

  /** No event follows each line that a command prints, so its output is read at intervals. */
  private async readLive(): Promise<LiveText> {
    const live = (await this.content.readLive?.()) ?? [];
    clearTimeout(this.outputTimer);
    if (live.some(({ output }) => output !== undefined))
      this.outputTimer = setTimeout(this.refreshLive, OUTPUT_EVERY_MS);
    return live;
  }

  private showLastView(): void {
    const { lastView, lastLive: live, offline } = this;
    if (!lastView) return;
    const view = offline ? offlineView(lastView, offline.status) : lastView;
    this.post({ type: "view", view, live });
  }

  private showTrouble(error?: unknown): void {
    const { offline } = this;
    const canStartDaemon = offline !== undefined && this.link.state !== "connecting";
    const text = offline?.text ?? messageOf(error);
    this.post({ type: "trouble", trouble: { text, canStartDaemon } });
    this.showLastView();
  }

  private post(message: ToPage): void {
    if (!this.isClosed) void this.panel.webview.postMessage(readable(message));
  }
}

/**
 * Gives a function to call whenever something has changed. `refresh` runs at once, never overlaps
 * itself, and runs once more if a change came meanwhile, however many there were.
 */
function refresher(refresh: () => Promise<void>, onError: (error: unknown) => void) {
  let isStale = false;
  let isRunning = false;

  async function run(): Promise<void> {
    isRunning = true;
    while (isStale) {
      isStale = false;
      await refresh().catch(onError);
      await delay(PAUSE_MS);
    }
    isRunning = false;
  }

  return () => {
    isStale = true;
    if (!isRunning) void run();
  };
}
