import type * as vscode from "vscode";
import { traitsOf } from "../../../daemon/present/modes";
import { actorName } from "../../../daemon/present/wording";
import { codingMethods } from "../../../daemon/protocol/coding-api";
import type { Detail, Summary } from "../../../daemon/protocol/collaboration";
import type { ParsedParamsOf, ResultOf } from "../../../daemon/protocol/method";
import type { DaemonLink } from "../../daemon/link";
import { RunCache } from "../run-cache";
import { type UnseenFile, ViewedFiles } from "./viewed";

export type Changes = ResultOf<typeof codingMethods.changes>;
export type Side = ParsedParamsOf<typeof codingMethods.changes>["from"];

export interface Comparison {
  run: Summary;
  from: Side;
  to: Side;
  /** Leaves out what the user has marked as viewed. */
  sinceLastLook?: boolean;
}

export function sideName(run: Summary, side: Side): string {
  if (side === "integration" && traitsOf(run).isReview) return "under review";
  return side === "base" || side === "integration" ? side : actorName(run, side);
}

export function worktreesOf({ code }: Detail): Side[] {
  return code?.worktrees.map(({ name }) => name) ?? [];
}

/** What differs between two sides of a run, as they are now. */
export class Comparisons extends RunCache<Changes> {
  readonly viewed: ViewedFiles;

  constructor(
    private readonly link: DaemonLink,
    memory: vscode.Memento,
  ) {
    super(
      link,
      (event) =>
        event.type === "tree_changed" || (event.type === "activity" && event.kind === "commit"),
    );
    this.viewed = new ViewedFiles(memory, (id) => this.changed.fire(id));
  }

  async filesOf({ run: { id }, from, to, sinceLastLook }: Comparison): Promise<UnseenFile[]> {
    const { files } = await this.between(id, from, to);
    if (!sinceLastLook) return files;
    const unseen: UnseenFile[] = [];
    for (const file of this.viewed.unseen(id, to, files)) {
      // A commit of unfinished work goes with its worktree. The whole change then has to do.
      const isLost = file.seenAt !== undefined && !(await this.hasOlderHalf(id, file.seenAt, file));
      unseen.push(...(isLost ? files.filter(({ path }) => path === file.path) : [file]));
    }
    return unseen;
  }

  between(id: string, from: Side, to: Side): Promise<Changes> {
    const read = () => this.link.call(codingMethods.changes, { id, from, to });
    return this.remember(id, `${from} ${to}`, read);
  }

  private hasOlderHalf(id: string, commit: string, { path, status }: UnseenFile): Promise<boolean> {
    return this.link.call(codingMethods.file, { id, commit, path }).then(
      ({ base64 }) => base64 !== null || status === "added",
      () => false,
    );
  }
}
