// How every surface says what a review covered, and what it did not.
import type { CodeFinding, SnapshotInfo, Unread } from "../protocol/review";
import type { HooksReport } from "../protocol/setup-api";
import { basisOf, shortCommit } from "./coding-wording";
import { nameSome } from "./plain-text";
import { counted } from "./wording";

const REASONS: Record<Unread["reason"], string> = {
  size: "too much for one review; run it again to read these",
  generated: "lockfiles and generated files",
  binary: "binary files",
  lfs: "kept in Git LFS",
  submodule: "submodules",
  left_out: "left out of the snapshot",
};

export function coverageInWords(snapshot: SnapshotInfo): string {
  return `It covers ${subjectOf(snapshot)}: ${counted(snapshot.files.length, "file")}.`;
}

function subjectOf({ base, commit, uncommittedOn, coverage }: SnapshotInfo): string {
  const commits = `the commits since ${shortCommit(base ?? "")}`;
  const changes = coverage?.staged ? "the staged changes" : "the uncommitted changes";
  if (coverage?.name) {
    if (uncommittedOn !== null) return coverage.name;
    const isId = commit.startsWith(coverage.name);
    return `${commits}, up to ${shortCommit(commit)}${isId ? "" : ` (${coverage.name})`}`;
  }
  if (uncommittedOn === null) return `${commits}, and nothing uncommitted`;
  return uncommittedOn === base ? `${changes}, and no commit` : `${commits}, and ${changes}`;
}

type Covered = Pick<SnapshotInfo, "coverage">;

/** One sentence for each reason. */
export function unreadInWords(
  { coverage }: Covered,
  nameOf = (path: string) => path,
  limit?: number,
): string[] {
  const summarised = ({ path, addedLines = 0, removedLines = 0 }: Unread) =>
    nameOf(path) + (addedLines + removedLines > 0 ? ` (+${addedLines} -${removedLines})` : "");
  return Object.entries(REASONS).flatMap(([reason, words]) => {
    const unread = coverage?.unread.filter((file) => file.reason === reason) ?? [];
    if (unread.length === 0) return [];
    return `Not read (${words}): ${nameSome(unread.map(summarised), limit)}.`;
  });
}

export function readEarlierInWords({ coverage }: Covered): string[] {
  if (!coverage?.readEarlier.reviews.length) return [];
  const { files, reviews } = coverage.readEarlier;
  return [
    `In ${counted(files.length, "file")}, only what is new was read. The rest was read by ${reviews.length === 1 ? "the review" : "the reviews"} ${reviews.join(", ")}.`,
  ];
}

/** Text that the agents could have read, but which did not fit. */
export function isIncomplete({ coverage }: Covered): boolean {
  return coverage?.unread.some(({ reason }) => reason === "size") ?? false;
}

/** Both agents stand behind it, and the user has not dismissed it. */
export function stands(finding: CodeFinding): boolean {
  return standingOf(finding) === "agreed";
}

export function standingOf({ standing, dismissed }: CodeFinding) {
  return dismissed === undefined ? standing : "dismissed";
}

/** Such as "high, agreed, reproduced". */
export function weightOf(finding: CodeFinding): string {
  return `${finding.severity}, ${standingOf(finding)}, ${basisOf(finding)}`;
}

export function hookStateInWords({ name, state }: HooksReport["hooks"][number]): string {
  const words = {
    installed: `each ${name.replace("pre-", "")} is reviewed first`,
    absent: "no review",
    bypassed: "Git no longer reaches the review. Install the hook again",
  };
  return `${name}: ${words[state]}.`;
}
