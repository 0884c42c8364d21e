// How every surface puts an adoption into words.
import type { Adoption } from "./coding";
import { counted } from "./wording";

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
