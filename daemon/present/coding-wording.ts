// How every surface puts commands, an adoption and findings into words.
import type { Adoption, ChangedFile, CommandRun } from "../protocol/coding";
import type { CodeFinding, Reproduction } from "../protocol/review";
import { withUnseenSpelledOut } from "./plain-text";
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

export function adoptionInWords(adoption: Adoption): string {
  const { as, commit, branch, file, alreadyThere, undoneAt, conflicts, signed } = adoption;
  const place = as === "apply" ? "your working files" : (branch ?? "");
  if (undoneAt !== undefined) {
    return as === "commit"
      ? `Undone: removed the branch ${place}, which was at ${shortCommit(commit ?? "")}. Adopting it again brings it back`
      : `Undone: took it out of ${place}`;
  }
  if (alreadyThere) return `The change is already in ${place}, so nothing was changed there`;
  if (as === "patch") return `Wrote the patch ${file ?? ""}`;
  if (as === "apply") {
    return `Applied the change to ${place}, with ${conflicts ? "CONFLICTS" : "no commit"}`;
  }
  const verb = as === "merge" ? "Merged into" : "Committed to the new branch";
  return `${verb} ${place} as ${shortCommit(commit ?? "")}${signed ? ", signed" : ""}`;
}

/** All that there is to say of it, as one paragraph. */
export function adoptionInFull(adoption: Adoption): string {
  const outcome = `${adoptionInWords(adoption)}.`;
  return [outcome, ...adoptionFacts(adoption), ...adoptionWarnings(adoption)].join(" ");
}

/** What follows `adoptionInWords`, in whole sentences. */
export function adoptionFacts(adoption: Adoption): string[] {
  const { pullRequest, tested, undoneAt } = adoption;
  if (undoneAt !== undefined) return [];
  return [
    pullRequest && `The branch is pushed, and its pull request is ${pullRequest}`,
    tested,
    ...hooksInWords(adoption),
  ].filter((fact): fact is string => Boolean(fact));
}

export function hooksInWords(adoption: Adoption, isPushed = Boolean(adoption.pullRequest)) {
  const { hooks, withUncommitted } = adoption;
  const { ran = [], withheld = [], rewroteMessage = false } = hooks ?? {};
  const notRun = hooks?.notRun.filter((name) => isPushed || !name.startsWith("pre-push")) ?? [];
  return [
    ran.length > 0 && `Hooks that passed: ${ran.join(", ")}.`,
    notRun.length > 0 && `Hooks that were not run: ${notRun.join(", ")}.`,
    ran.length > 0 && withUncommitted && "None ran on the commit of your uncommitted work.",
    withheld.length > 0 && `The hooks ran without the agents' changes to ${withheld.join(", ")}.`,
    rewroteMessage && "A hook changed the commit message.",
  ].filter((fact) => fact !== false);
}

export function commandInWords(
  run: Pick<CommandRun, "purpose" | "name"> & { commit?: string },
): string {
  const { purpose, name = "", commit } = run;
  const on = commit === undefined ? "" : ` on ${shortCommit(commit)}`;
  return {
    setup: "Set-up",
    build: "Building without the network",
    base: "Tests on the base",
    gate: `Tests${on}`,
    check: `The check ${name}${on}`,
    probe: `Tests with ${name}`,
    agent: "A command",
    hook: "Your hook",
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

export function adoptionWarnings(adoption: Adoption): string[] {
  const { as, approved, baseMoved, caveats = [], conflicts, replaced = [], undoneAt } = adoption;
  if (undoneAt !== undefined) return [];
  const moved = baseMoved?.containsBase
    ? `is ${counted(baseMoved.newCommits, "commit")} past the base`
    : "no longer contains the base";
  const misfit =
    as === "patch" ? "It conflicts with your working files in" : "Resolve the conflicts in";
  return [
    !approved && "This change was NOT approved by both agents.",
    conflicts !== undefined && `${misfit}: ${conflicts.join(", ")}.`,
    ...rewriteWarnings(adoption),
    replaced.length > 0 &&
      `Your own edits were kept instead of the earlier run's in: ${replaced.join(", ")}.`,
    ...caveats,
    as === "commit" &&
      baseMoved !== null &&
      `The base has moved: your checkout ${moved}. The new branch was not tested with those commits.`,
  ].filter((warning) => warning !== false);
}

export function rewriteWarnings({ hooks }: Adoption): string[] {
  if (!hooks?.rewrote.length) return [];
  return [`A hook rewrote ${hooks.rewrote.join(", ")}. The agents did not review that.`];
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 10);
}

/** For reading: a control character in the code is spelled out, so that it neither acts nor hides. */
export function readableDiff(diff: string): string {
  return withUnseenSpelledOut(diff.replaceAll("\r\n", "\n"));
}

export function sizeOfChange({ binary, addedLines, removedLines }: ChangedFile): string {
  return binary ? "binary" : `+${addedLines} −${removedLines}`;
}
