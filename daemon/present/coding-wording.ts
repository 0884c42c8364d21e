// How every surface puts commands, an adoption and findings into words.
import type { Adoption, CommandRun } from "../protocol/coding";
import type { CodeFinding, Reproduction } from "../protocol/review";
import { counted } from "./wording";

/** Such as "3 findings: 1 high, 2 low. 1 reproduced, 2 by reading; 1 disputed." */
export function findingsInBrief(findings: CodeFinding[]): string {
  if (findings.length === 0) return "No findings.";
  const tally = (names: string[]) =>
    [...new Set(names)]
      .map((name) => `${names.filter((each) => each === name).length} ${name}`)
      .join(", ");
  const severities = tally(findings.map(({ severity }) => severity));
  const disputed = findings.filter(({ standing }) => standing === "disputed").length;
  const bases = tally(findings.map(basisOf)) + (disputed > 0 ? `; ${disputed} disputed` : "");
  return `${counted(findings.length, "finding")}: ${severities}. ${bases}.`;
}

export function basisOf({ reproduction }: { reproduction?: Reproduction | null }): string {
  return reproduction ? "reproduced" : "by reading";
}

export function reproductionText({ files, command, output }: Reproduction): string {
  const added = files.map(({ path }) => `# with the added file ${path}`);
  return [...added, `$ ${command}`, output].join("\n");
}

export function adoptionInWords({ as, commit, branch, file }: Adoption): string {
  if (as === "apply") return "Applied the change to your working files, with no commit";
  if (as === "patch") return `Wrote the patch ${file ?? ""}`;
  const verb = as === "merge" ? "Merged into" : "Committed to the new branch";
  return `${verb} ${branch ?? ""} as ${commit?.slice(0, 10) ?? ""}`;
}

export function commandInWords(
  run: Pick<CommandRun, "purpose" | "name"> & { commit?: string },
): string {
  const { purpose, name = "", commit } = run;
  const on = commit === undefined ? "" : ` on ${commit.slice(0, 10)}`;
  return {
    setup: "Set-up",
    build: "Building without the network",
    base: "Tests on the base",
    gate: `Tests${on}`,
    check: `The check ${name}${on}`,
    probe: `Tests with ${name}`,
    agent: "A command",
    reproduction: name ? `The reproduction of ${name}${on}` : "A reproduction",
  }[purpose];
}

export function outcomeInWords({
  purpose,
  outcome,
  tests,
}: Pick<CommandRun, "purpose" | "outcome" | "tests">): string {
  if (purpose === "probe" && outcome === "failed") return "failed, as they should";
  if (purpose === "reproduction" && outcome === "failed") return "shows it";
  if (purpose === "reproduction" && outcome === "passed") return "does not show it";
  const words = outcome === "known_failures" ? "no new failure" : outcome.replace("_", " ");
  if (!tests?.ran || purpose === "probe") return words;
  return `${words}, ${tests.failed > 0 ? `${tests.failed} failing of ` : ""}${counted(tests.ran, "test")}`;
}

export function adoptionWarnings({ approved, baseMoved, caveats = [] }: Adoption): string[] {
  const warnings = approved ? [] : ["This change was NOT approved by both agents."];
  warnings.push(...caveats);
  if (!baseMoved) return warnings;
  const how = baseMoved.containsBase
    ? `is ${counted(baseMoved.newCommits, "commit")} past the base`
    : "no longer contains the base";
  return [
    ...warnings,
    `The base has moved: your checkout ${how}. The tests ran on the base, so run them again.`,
  ];
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 10);
}
