import type { Adoption, ChangedFile, CodeDetail, CommandRun } from "../../../protocol/coding";
import { adoptionInWords, adoptionWarnings } from "../../../protocol/coding-wording";
import { shellWord } from "../../../protocol/shell-word";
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
    ...code.adoptions.map((adoption) => `  ${adoptionInWords(adoption)}`),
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

export function adoptionLines(adoption: Adoption): Line[] {
  const { as, branch, file, withUncommitted } = adoption;
  const lines = [adoptionInWords(adoption), ...adoptionWarnings(adoption)];
  // Git does not switch over the uncommitted changes that the branch holds too.
  const look = withUncommitted ? "git log --stat" : "git switch";
  if (as === "commit")
    lines.push(`Your checkout is as it was. To look: ${look} ${shellWord(branch ?? "")}`);
  if (as === "patch") lines.push(`To apply it: git apply ${shellWord(file ?? "")}`);
  return lines;
}
