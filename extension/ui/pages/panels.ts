import * as vscode from "vscode";
import { type Entry, pageHtml, pageOptions } from "./html";
import { RestoredTabs } from "./restored-tabs";

interface PanelKind<Subject, Host> {
  viewType: string;
  entry: Entry;
  options: vscode.WebviewPanelOptions;
  /** Makes what keeps the panel's page in step. */
  hostFor(panel: vscode.WebviewPanel, subject: Subject): Host;
}

/** The open tabs of one kind, one for each subject. They come back after a reload. */
export class Panels<Subject extends string, Host extends { panel: vscode.WebviewPanel }> {
  readonly bySubject = new Map<Subject, Host>();
  private readonly restored: RestoredTabs;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly kind: PanelKind<Subject, Host>,
  ) {
    this.restored = new RestoredTabs(context.workspaceState, kind.viewType);
    const deserializeWebviewPanel = (panel: vscode.WebviewPanel, state?: { subject: Subject }) => {
      if (state && !this.bySubject.has(state.subject)) this.adopt(panel, state.subject);
      else panel.dispose();
      return Promise.resolve();
    };
    context.subscriptions.push(
      vscode.window.registerWebviewPanelSerializer(kind.viewType, { deserializeWebviewPanel }),
    );
  }

  /** Gives the subject's host, if it had one already. */
  async open(subject: Subject, title = "Agent Bridge", column = vscode.ViewColumn.Active) {
    const isRestored = !this.bySubject.has(subject) && (await this.restored.reveal(subject));
    const host = this.bySubject.get(subject);
    if (isRestored) return host;
    if (host) host.panel.reveal();
    else {
      const { viewType, options } = this.kind;
      const all = { ...pageOptions(this.context.extensionUri), ...options };
      this.adopt(vscode.window.createWebviewPanel(viewType, title, column, all), subject);
    }
    return host;
  }

  private adopt(panel: vscode.WebviewPanel, subject: Subject): void {
    const { extensionUri } = this.context;
    this.bySubject.set(subject, this.kind.hostFor(panel, subject));
    panel.onDidDispose(() => this.bySubject.delete(subject));
    this.restored.remember(panel, subject);
    panel.iconPath = vscode.Uri.joinPath(extensionUri, "media", "icon.svg");
    panel.webview.options = pageOptions(extensionUri);
    panel.webview.html = pageHtml(panel.webview, extensionUri, subject, this.kind.entry);
  }
}
