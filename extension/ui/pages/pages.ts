import * as vscode from "vscode";
import type { DaemonLink } from "../../daemon/link";
import { pageOptions } from "./html";
import type { PageState } from "./messages";
import { type Content, Page } from "./page";

/** The open pages of one kind, one for each subject. They come back after a reload. */
export class Pages<Shown extends Content> {
  readonly bySubject = new Map<string, Page<Shown>>();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly link: DaemonLink,
    private readonly viewType: string,
    private readonly contentOf: (subject: string, panel: vscode.WebviewPanel) => Shown,
  ) {
    const deserializeWebviewPanel = (panel: vscode.WebviewPanel, state?: PageState) => {
      if (state && !this.bySubject.has(state.subject)) this.adopt(panel, state.subject);
      else panel.dispose();
      return Promise.resolve();
    };
    context.subscriptions.push(
      vscode.window.registerWebviewPanelSerializer(viewType, { deserializeWebviewPanel }),
    );
  }

  open(subject: string, column: vscode.ViewColumn): Page<Shown> {
    const page = this.bySubject.get(subject);
    if (page) {
      page.panel.reveal();
      return page;
    }
    const options = { ...pageOptions(this.context.extensionUri), enableFindWidget: true };
    const panel = vscode.window.createWebviewPanel(this.viewType, "Agent Bridge", column, options);
    return this.adopt(panel, subject);
  }

  private adopt(panel: vscode.WebviewPanel, subject: string): Page<Shown> {
    const { extensionUri } = this.context;
    const page = new Page(panel, this.contentOf(subject, panel), this.link, {
      extensionUri,
      subject,
    });
    this.bySubject.set(subject, page);
    panel.onDidDispose(() => this.bySubject.delete(subject));
    return page;
  }
}
