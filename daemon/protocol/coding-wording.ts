// How every surface puts an adoption, and the change under review, into words.
import type { Adoption } from "./coding";
import type { SnapshotInfo } from "./review";
import { counted } from "./wording";

/** One stray file makes a checkout count as changed, so a result has to say what it is about. */
export function coverageInWords({ base, uncommittedOn, files }: SnapshotInfo): string {
  const commits = `the commits since ${base?.slice(0, 10) ?? ""}`;
  const size = counted(files.length, "file");
  if (uncommittedOn === null) return `It covers ${commits}, and nothing uncommitted: ${size}.`;
  if (uncommittedOn === base) return `It covers the uncommitted changes, and no commit: ${size}.`;
  return `It covers ${commits}, and the uncommitted changes: ${size}.`;
}

export function adoptionInWords({ as, commit, branch, file }: Adoption): string {
  if (as === "apply") return "Applied the change to your working files, with no commit";
  if (as === "patch") return `Wrote the patch ${file ?? ""}`;
  const verb = as === "merge" ? "Merged into" : "Committed to the new branch";
  return `${verb} ${branch ?? ""} as ${commit?.slice(0, 10) ?? ""}`;
}

export function adoptionWarnings({ approved, baseMoved, withUncommitted }: Adoption): string[] {
  const warnings = approved ? [] : ["This change was NOT approved by both agents."];
  if (withUncommitted) {
    warnings.push(
      "Your uncommitted changes were committed beneath it, untracked files included. Look before you push.",
    );
  }
  if (!baseMoved) return warnings;
  const how = baseMoved.containsBase
    ? `is ${counted(baseMoved.newCommits, "commit")} past the base`
    : "no longer contains the base";
  return [
    ...warnings,
    `The base has moved: your checkout ${how}. The tests ran on the base, so run them again.`,
  ];
}
