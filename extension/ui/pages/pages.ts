import * as vscode from "vscode";
import type { DaemonLink } from "../../daemon/link";
import { pageOptions } from "./html";
import type { PageState } from "./messages";
import { type Content, Page } from "./page";
import { RestoredTabs } from "./restored-tabs";

/** The open pages of one kind, one for each subject. They come back after a reload. */
export class Pages<Shown extends Content> {
  readonly bySubject = new Map<string, Page<Shown>>();
  private readonly restored: RestoredTabs;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly link: DaemonLink,
    private readonly viewType: string,
    private readonly contentOf: (subject: string, panel: vscode.WebviewPanel) => Shown,
  ) {
    this.restored = new RestoredTabs(context.workspaceState, viewType);
    const deserializeWebviewPanel = (panel: vscode.WebviewPanel, state?: PageState) => {
      if (state && !this.bySubject.has(state.subject)) this.adopt(panel, state.subject);
      else panel.dispose();
      return Promise.resolve();
    };
    context.subscriptions.push(
      vscode.window.registerWebviewPanelSerializer(viewType, { deserializeWebviewPanel }),
    );
  }

  async open(subject: string, column: vscode.ViewColumn): Promise<void> {
    if (!this.bySubject.has(subject) && (await this.restored.reveal(subject))) return;
    const page = this.bySubject.get(subject);
    if (page) {
      page.panel.reveal();
      return;
    }
    const options = { ...pageOptions(this.context.extensionUri), enableFindWidget: true };
    const panel = vscode.window.createWebviewPanel(this.viewType, "Agent Bridge", column, options);
    this.adopt(panel, subject);
  }

  private adopt(panel: vscode.WebviewPanel, subject: string): void {
    const { extensionUri } = this.context;
    const page = new Page(panel, this.contentOf(subject, panel), this.link, {
      extensionUri,
      subject,
    });
    this.bySubject.set(subject, page);
    panel.onDidDispose(() => this.bySubject.delete(subject));
    this.restored.remember(panel, subject);
  }
}
