import type { Adoption, ChangedFile, CodeDetail, CommandRun } from "../../../protocol/coding";
import { counted, duration } from "../../../protocol/wording";
import type { Line } from "../output";
import { table } from "./table";

const MAX_LISTED_FILES = 50;

export function codeLines(code: CodeDetail): Line[] {
  const facts = [
    ["repository", code.repository],
    ["base", code.base],
    ["commit", code.commit === code.base ? "no change yet" : code.commit],
    ["tests", `${code.testCommand} (${code.testCommandFrom})`],
    ["set-up", code.setupCommand ?? "none"],
    ...code.worktrees.map(({ name, path }) => [name, path]),
  ];
  const unlisted = code.files.length - MAX_LISTED_FILES;
  return [
    ...table(facts, "  "),
    ...table(code.files.slice(0, MAX_LISTED_FILES).map(fileRow), "    "),
    ...(unlisted > 0 ? [`    and ${counted(unlisted, "more file")}`] : []),
    ...table(code.runs.filter(({ purpose }) => purpose !== "agent").map(runRow), "  "),
    ...code.notices.map(({ path, detail }) => `  Note: ${path}: ${detail}`),
    ...code.warnings.map((warning) => `  Missing: ${warning}`),
    ...code.adoptions.map((adoption) => `  ${adoptionLine(adoption)}`),
  ];
}

function fileRow(file: ChangedFile): string[] {
  const name = file.status === "renamed" ? `${file.oldPath} -> ${file.path}` : file.path;
  return [file.status, name, file.binary ? "binary" : `+${file.addedLines} -${file.removedLines}`];
}

function runRow(run: CommandRun): string[] {
  return [
    `run ${run.id}`,
    run.purpose === "setup" ? `set-up (${run.tree})` : `${run.purpose} tests`,
    run.commit.slice(0, 10),
    run.outcome.replace("_", " "),
    duration(run.durationMs),
    run.sandbox === "none" ? "NO SANDBOX" : run.sandbox,
  ];
}

function adoptionLine({ as, commit, branch, file }: Adoption): string {
  if (as === "apply") return "Applied the change to your working files, with no commit";
  if (as === "patch") return `Wrote the patch ${file ?? ""}`;
  const verb = as === "merge" ? "Merged into" : "Committed to the new branch";
  return `${verb} ${branch ?? ""} as ${commit?.slice(0, 10) ?? ""}`;
}

export function adoptionLines(adoption: Adoption): Line[] {
  const { as, approved, baseMoved, branch, file } = adoption;
  const lines = [adoptionLine(adoption)];
  if (!approved) lines.push("This change was NOT approved by both agents.");
  if (baseMoved) {
    const how = baseMoved.containsBase
      ? `is ${counted(baseMoved.newCommits, "commit")} past the base`
      : "no longer contains the base";
    lines.push(
      `The base has moved: your checkout ${how}. The tests ran on the base, so run them again.`,
    );
  }
  if (as === "commit")
    lines.push(`Your checkout is as it was. To look: git switch ${branch ?? ""}`);
  if (as === "patch") lines.push(`To apply it: git apply ${file ?? ""}`);
  return lines;
}
