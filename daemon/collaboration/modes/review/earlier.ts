// What the database holds of a repository's earlier reviews, those of its other worktrees included.
import type { Depth, LedgerItem, Status } from "../../../protocol/collaboration";
import type { UserRepository } from "../../../repository/git/user-repository";
import type { Store } from "../../../store/store";
import { Table } from "../../../store/table";
import type { Reading, SnapshotRecord } from "../../engine/state/repository-records";
import { openTables } from "../../engine/state/tables";

/** What is older is read again. Dismissals have no such limit. */
const REMEMBERED_REVIEWS = 200;

const REVIEWS = `(
  SELECT runs.id, runs.rowid AS position, runs.status, runs.depth,
    snapshots.repository, git_dir, reading, dismissed
  FROM snapshots JOIN collaborations AS runs ON runs.id = collaboration_id
  WHERE base IS NOT NULL
) AS reviews`;
const HERE = "(git_dir = ? OR repository = ?)";

interface ReviewRow extends Pick<SnapshotRecord, "repository" | "dismissed"> {
  id: string;
  status: Status;
  depth: Depth;
  reading: Reading;
}

export interface EarlierFinding {
  item: LedgerItem;
  /** The same in every review that it was carried to. */
  origin: string;
  /** The user's reason, if they dismissed it in this review. */
  dismissal: string | undefined;
}

export interface EarlierReview extends ReviewRow {
  /** Those that were withdrawn too. */
  findings: EarlierFinding[];
}

export interface Earlier {
  /** Completed or running, the newest first. */
  reviews: EarlierReview[];
  dismissed: EarlierFinding[];
}

export function gitDirOf(user: UserRepository): string {
  return user.sharedPath("");
}

export function loadEarlier(store: Store, user: UserRepository): Promise<Earlier> {
  const here = [gitDirOf(user), user.root];
  const rows = new Table<ReviewRow>(store, REVIEWS, ["reading", "dismissed"], ["dismissed"]);
  const { ledger } = openTables(store).rows;

  const findingsOf = ({ id, dismissed }: ReviewRow): EarlierFinding[] =>
    ledger.all({ collaborationId: id, kind: "problem" }).map(({ collaborationId, ...item }) => ({
      item,
      origin: item.assessment?.carriedFrom ?? `${id}/${item.id}`,
      dismissal: item.closedBy === "user" ? (item.resolution ?? "") : dismissed?.[item.id],
    }));

  return store.read(() => {
    const recent = rows.select(
      `WHERE ${HERE} AND reading IS NOT NULL AND status IN ('completed', 'running')
       ORDER BY position DESC LIMIT ?`,
      [...here, REMEMBERED_REVIEWS],
    );
    const decided = rows.select(
      `WHERE ${HERE} AND (dismissed IS NOT NULL OR EXISTS (
         SELECT 1 FROM ledger WHERE collaboration_id = reviews.id AND closed_by = 'user'))`,
      here,
    );
    return {
      reviews: recent.map((row) => ({ ...row, findings: findingsOf(row) })),
      dismissed: decided.flatMap(findingsOf).filter(({ dismissal }) => dismissal !== undefined),
    };
  });
}
