import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import * as vscode from "vscode";
import { allPages } from "../../../daemon/client/pages";
import { messageOf } from "../../../daemon/host/errors";
import { traitsOf } from "../../../daemon/present/modes";
import { plainText } from "../../../daemon/present/plain-text";
import { weightOf } from "../../../daemon/present/review-wording";
import { isAtLeast } from "../../../daemon/present/states";
import { codingMethods } from "../../../daemon/protocol/coding-api";
import type { Summary } from "../../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import type { CodeFinding } from "../../../daemon/protocol/review";
import type { Caller, DaemonLink } from "../../daemon/link";
import type { Log } from "../../ui/log";
import { workspacePaths, workspaceUri } from "../../ui/workspace";
import { baseUri } from "../coding/files";
import { locate } from "../comments/locate";
import { deletes } from "./cited-file";

const CLEARED_KEY = "clearedReviews";

interface ReviewedFile {
  uri: vscode.Uri;
  /** As the agents saw it. */
  original: string;
  /** For a file that the change deletes: its last version, which holds the findings. */
  deleted?: vscode.Uri;
  findings: CodeFinding[];
  source: string;
}

/** Keeps the findings of each repository's latest completed review on the user's own files. */
export class FindingProblems {
  private readonly diagnostics = vscode.languages.createDiagnosticCollection("agentBridge");
  private readonly listeners: vscode.Disposable[];
  private files = new Map<string, ReviewedFile>();
  private shown: string[] = [];
  private readonly stale = new Set<string>();
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly link: DaemonLink,
    private readonly memory: vscode.Memento,
    private readonly log: Log,
  ) {
    const watcher = vscode.workspace.createFileSystemWatcher("**/*");
    const reload = () => this.inBackground(() => this.load());
    const redraw = (uri: vscode.Uri) => this.redraw(uri.toString());
    this.listeners = [
      watcher,
      watcher.onDidChange(redraw),
      watcher.onDidCreate(redraw),
      // A deleted folder is reported without its files.
      watcher.onDidDelete(() => this.files.forEach(({ uri }) => redraw(uri))),
      vscode.workspace.onDidChangeTextDocument(({ document }) => redraw(document.uri)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => redraw(uri)),
      vscode.workspace.onDidChangeWorkspaceFolders(reload),
      link.onDidChangeState(reload),
      link.onEvent(({ topic, subject: id, payload }) => {
        if (topic !== "collaboration") return;
        // The ledger of a review that is shown changes when a finding is dismissed.
        const isOfLedger = payload.type === "activity" && payload.kind === "ledger";
        if (isOfLedger && this.shown.includes(id)) reload();
        if (payload.type !== "status" || payload.status !== "completed") return;
        this.inBackground(async () => {
          const { mode } = await link.call(collaborationMethods.summary, { id });
          if (traitsOf({ mode }).isReview) await this.load();
        });
      }),
    ];
  }

  /** They stay away, also from a later window, until a newer review completes. */
  clear(): Promise<void> {
    return this.inTurn(async () => {
      await this.memory.update(CLEARED_KEY, await latestReviews(this.link, workspacePaths()));
      await this.load();
    });
  }

  dispose(): void {
    vscode.Disposable.from(this.diagnostics, ...this.listeners).dispose();
  }

  private async load(): Promise<void> {
    if (this.link.state !== "connected") return;
    const cleared = this.memory.get<string[]>(CLEARED_KEY, []);
    const ids = await latestReviews(this.link, workspacePaths());
    const files: ReviewedFile[] = [];
    this.shown = ids.filter((each) => !cleared.includes(each));
    for (const id of this.shown) {
      try {
        files.push(...(await this.filesOf(id)));
      } catch (error) {
        // One repository that has gone must not hide the findings of the others.
        this.report(error);
      }
    }
    this.files = new Map(files.map((file) => [file.uri.toString(), file]));
    this.diagnostics.clear();
    for (const file of files) await this.draw(file);
  }

  private async filesOf(id: string): Promise<ReviewedFile[]> {
    const review = await this.link.call(collaborationMethods.get, { id });
    const { snapshot, scripted } = review;
    const findings = review.findings.filter(({ dismissed }) => dismissed === undefined);
    if (!snapshot) return [];
    const { repository, base } = snapshot;
    const paths = [...new Set(findings.map(({ file }) => file))];
    return Promise.all(
      paths.map(async (path) => {
        const isDeleted = base !== null && deletes(review, path);
        const commit = isDeleted ? base : snapshot.commit;
        const { base64 } = await this.link.call(codingMethods.file, { id, commit, path });
        return {
          uri: workspaceUri(join(repository, path)),
          original: Buffer.from(base64 ?? "", "base64").toString(),
          deleted: isDeleted ? baseUri(id, path) : undefined,
          findings: findings.filter(({ file }) => file === path),
          source: scripted ? "Agent Bridge, scripted" : "Agent Bridge",
        };
      }),
    );
  }

  /** A burst of edits makes one drawing. */
  private redraw(key: string): void {
    if (!this.files.has(key)) return;
    this.stale.add(key);
    this.inBackground(async () => {
      const file = this.files.get(key);
      if (this.stale.delete(key) && file) await this.draw(file);
    });
  }

  private async draw({ uri, original, deleted, findings, source }: ReviewedFile): Promise<void> {
    // To bring a deleted file back settles what was found about its deletion.
    if (deleted && existsSync(uri.fsPath)) {
      this.diagnostics.delete(deleted);
      return;
    }
    const text = deleted ? original : await currentText(uri);
    const lines = text.split(/\r?\n/);
    const diagnostics = findings.flatMap((finding) => {
      const { line, lastLine, outdated } = locate(finding, original, text);
      if (outdated) return [];
      const indent = Math.max(0, lines[line - 1]?.search(/\S/) ?? 0);
      const end = lines[lastLine - 1]?.length ?? 0;
      return diagnosticOf(finding, new vscode.Range(line - 1, indent, lastLine - 1, end), source);
    });
    this.diagnostics.set(deleted ?? uri, diagnostics);
  }

  private inBackground(work: () => Promise<void>): void {
    this.inTurn(work).catch((error: unknown) => this.report(error));
  }

  private report(error: unknown): void {
    this.log.warn(`Problems: ${messageOf(error)}`);
  }
}

/** Empty for a file that has gone. */
async function currentText(uri: vscode.Uri): Promise<string> {
  const edited = vscode.workspace.textDocuments.find(
    (document) => document.isDirty && document.uri.toString() === uri.toString(),
  );
  return edited?.getText() ?? readFile(uri.fsPath, "utf8").catch(() => "");
}

function diagnosticOf(finding: CodeFinding, range: vscode.Range, source: string) {
  const { id, text, severity, standing, objection } = finding;
  const { Error, Warning, Information } = vscode.DiagnosticSeverity;
  const agreedLevel = isAtLeast(severity, "high") ? Error : Warning;
  const diagnostic =
    standing === "agreed"
      ? new vscode.Diagnostic(range, plainText(text), agreedLevel)
      : new vscode.Diagnostic(
          range,
          plainText(`Disputed: ${text}\nObjection: ${objection ?? ""}`),
          Information,
        );
  return Object.assign(diagnostic, {
    source,
    code: `${id} ${weightOf(finding)}`,
  });
}

/** The id of the newest completed review of each repository that these folders have runs on. */
async function latestReviews(daemon: Caller, folders: string[]): Promise<string[]> {
  if (folders.length === 0) return [];
  const byRepository = new Map<Summary["repository"], string>();
  const filter = { workspace: folders, status: "completed", mode: "review" } as const;
  const pages = await allPages((page) =>
    daemon.call(collaborationMethods.list, { ...filter, ...page }),
  );
  for (const { id, repository } of pages.flatMap(({ collaborations }) => collaborations)) {
    if (!byRepository.has(repository)) byRepository.set(repository, id);
  }
  return [...byRepository.values()];
}
