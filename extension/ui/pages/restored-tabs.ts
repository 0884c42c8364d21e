import * as vscode from "vscode";

const GROUPS = ["First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth"];

type Titles = [subject: string, title: string][];

/**
 * After a reload, the editor hands a page back only once its tab comes into sight. Until then the
 * tab has nothing but its title to be known by, so that is remembered for each subject.
 */
export class RestoredTabs {
  private readonly key: string;

  constructor(
    private readonly memory: vscode.Memento,
    private readonly viewType: string,
  ) {
    this.key = `tabTitles/${viewType}`;
  }

  remember(panel: vscode.WebviewPanel, subject: string): void {
    panel.onDidChangeViewState(() => this.set(subject, panel.title));
    panel.onDidDispose(() => this.set(subject, undefined));
  }

  /** Brings the subject's tab to the front. False if it has none, or if its title fits another. */
  async reveal(subject: string): Promise<boolean> {
    const title = new Map(this.titles).get(subject);
    const tab = this.tabTitled(title);
    const group = tab && GROUPS[tab.group.viewColumn - 1];
    if (!tab || !group || this.titles.filter(([, each]) => each === title).length > 1) return false;
    const index = tab.group.tabs.indexOf(tab);
    await vscode.commands.executeCommand(`workbench.action.focus${group}EditorGroup`);
    await vscode.commands.executeCommand("workbench.action.openEditorAtIndex", index);
    return true;
  }

  private get titles(): Titles {
    return this.memory.get<Titles>(this.key, []);
  }

  /** A tab that is closed before it was handed back goes without a word, and is forgotten here. */
  private set(subject: string, title: string | undefined): void {
    const others = this.titles.filter(([other, each]) => other !== subject && this.tabTitled(each));
    void this.memory.update(this.key, title === undefined ? others : [...others, [subject, title]]);
  }

  private tabTitled(title: string | undefined): vscode.Tab | undefined {
    const isOfKind = (input: unknown) =>
      input instanceof vscode.TabInputWebview && input.viewType.endsWith(this.viewType);
    return vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .find(({ input, label }) => label === title && isOfKind(input));
  }
}
