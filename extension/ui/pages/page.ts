import { setTimeout as delay } from "node:timers/promises";
import * as vscode from "vscode";
import { messageOf } from "../../../daemon/host/errors";
import { asLabel } from "../../../daemon/present/options/naming";
import type { BridgeEvent } from "../../../daemon/protocol/events";
import type { DaemonLink, LinkState } from "../../daemon/link";
import { label, notice } from "../text";
import { pageHtml, pageOptions } from "./html";
import type { Action, FromPage, LiveText, PageView, ToPage } from "./messages";
import { readable } from "./readable";

const PAUSE_MS = 100;

/** The buttons of one drawing of a page, and what each of them does. */
export class Actions {
  private readonly handlers = new Map<string, () => unknown>();

  /** The id must name the thing acted on, since a click may come from an earlier drawing. */
  add(id: string, label: string, handler: () => unknown, isPrimary = false): Action {
    this.handlers.set(id, handler);
    return { id, label, isPrimary };
  }

  async run(id: string): Promise<void> {
    await this.handlers.get(id)?.();
  }
}

/** What one page is about. It reads stored state, so that it needs no event to be complete. */
export interface Content {
  worksWithoutDaemon?: boolean;
  read(actions: Actions): Promise<{ tab: string; view: PageView }>;
  readLive?(): Promise<LiveText>;
  /** Says which part of the page the event has outdated, if any. */
  notice?(event: BridgeEvent): "view" | "live" | undefined;
  /** Resolves to false if the user thought better of it. */
  submit?(text: string, key: string): Promise<boolean>;
}

const TROUBLE: Record<Exclude<LinkState, "connected">, string> = {
  connecting: "Connecting to the daemon…",
  stopped: 'The daemon was stopped. "Agent Bridge: Start Daemon" brings this page up to date.',
  failed: 'The daemon is not running. "Agent Bridge: Show Log" says why.',
};

/** Keeps one webview in step with its content. */
export class Page<Shown extends Content> {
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
  private isClosed = false;

  constructor(
    readonly panel: vscode.WebviewPanel,
    readonly content: Shown,
    private readonly link: DaemonLink,
    { extensionUri, subject }: { extensionUri: vscode.Uri; subject: string },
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
      listeners.dispose();
    });
    panel.iconPath = vscode.Uri.joinPath(extensionUri, "media", "icon.svg");
    panel.webview.options = pageOptions(extensionUri);
    panel.webview.html = pageHtml(panel.webview, extensionUri, subject);
  }

  focusComposer(): void {
    this.post({ type: "focus" });
  }

  private get isInSight(): boolean {
    return !this.isClosed && this.panel.visible;
  }

  private async receive(message: FromPage): Promise<void> {
    try {
      if (message.type === "ready" && this.lastView)
        this.post({ type: "view", view: this.lastView });
      if (message.type === "action") await this.actions.run(message.id);
      if (message.type === "submit") {
        const { text, key } = message;
        const isSent = await this.content.submit?.(text, key);
        this.post(isSent ? { type: "submitted", key } : { type: "refused", text: null });
      }
    } catch (error) {
      if (message.type === "submit")
        this.post({ type: "refused", text: messageOf(error, asLabel) });
      else void vscode.window.showErrorMessage(notice(messageOf(error, asLabel)));
    }
    this.refresh();
  }

  private async draw(): Promise<void> {
    if (!this.isInSight) return;
    if (this.link.state !== "connected" && !this.content.worksWithoutDaemon) {
      this.post({ type: "trouble", text: TROUBLE[this.link.state] });
      return;
    }
    const actions = new Actions();
    const { tab, view } = await this.content.read(actions);
    if (this.isClosed) return;
    this.actions = actions;
    this.lastView = view;
    this.panel.title = label(tab);
    this.post({ type: "view", view });
    this.post({ type: "trouble", text: null });
    this.refreshLive();
  }

  private async drawLive(): Promise<void> {
    if (!this.isInSight || !this.content.readLive) return;
    this.post({ type: "live", live: await this.content.readLive() });
  }

  private showTrouble(error: unknown): void {
    const { state } = this.link;
    const isOwnFault = state === "connected" || this.content.worksWithoutDaemon;
    this.post({ type: "trouble", text: isOwnFault ? messageOf(error) : TROUBLE[state] });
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
