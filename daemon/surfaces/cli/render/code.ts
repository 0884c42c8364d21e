import type { Adoption, ChangedFile, CodeDetail, CommandRun } from "../../../protocol/coding";
import {
  adoptionFacts,
  adoptionInWords,
  adoptionWarnings,
  commandInWords,
  outcomeInWords,
  sizeOfChange,
} from "../../../present/coding-wording";
import { excerpt } from "../../../present/plain-text";
import { shellWord } from "../../../host/shell-word";
import { counted, duration } from "../../../present/wording";
import type { Line } from "../output";
import { table } from "./table";

const MAX_LISTED_FILES = 50;

export function codeLines(code: CodeDetail): Line[] {
  const facts = [
    ["repository", code.repository],
    ["base", code.base],
    ["commit", code.commit === code.base ? "no change yet" : code.commit],
    ...(code.folder === undefined ? [] : [["folder", code.folder]]),
    ["tests", `${code.testCommand || "none"} (${code.testCommandFrom})`],
    ["set-up", code.setupCommand ?? "none"],
    ...(code.buildCommand ? [["build", code.buildCommand]] : []),
    ...Object.entries(code.checks ?? {}).map(([name, command]) => [`check ${name}`, command]),
    ...code.worktrees.map(({ name, path }) => [name, path]),
  ];
  const unlisted = code.files.length - MAX_LISTED_FILES;
  return [
    ...table(facts, "  "),
    ...table(code.files.slice(0, MAX_LISTED_FILES).map(fileRow), "    "),
    ...(unlisted > 0 ? [`    and ${counted(unlisted, "more file")}`] : []),
    ...table(code.runs.filter(({ purpose }) => purpose !== "agent").map(runRow), "  "),
    ...code.notices.map(({ path, detail }) => `  Note: ${path}: ${detail}`),
    ...code.adoptions.map((adoption) => `  ${adoptionInWords(adoption)}`),
  ];
}

function fileRow(file: ChangedFile): string[] {
  const name = file.status === "renamed" ? `${file.oldPath} -> ${file.path}` : file.path;
  return [file.status, name, sizeOfChange(file)];
}

function runRow(run: CommandRun): string[] {
  return [
    `run ${run.id}`,
    commandInWords(run),
    outcomeInWords(run),
    duration(run.durationMs),
    run.sandbox === "none" ? "NO SANDBOX" : run.sandbox,
  ];
}

/** `elsewhere` is the checkout, unless the user stands at its root. */
export function adoptionLines(adoption: Adoption, id: string, elsewhere?: string): Line[] {
  const { as, branch, file, undo, undoneAt, conflicts } = adoption;
  const lines = [
    adoptionInWords(adoption),
    ...(elsewhere === undefined ? [] : [`The checkout is ${elsewhere}`]),
    ...adoptionFacts(adoption),
    ...adoptionWarnings(adoption),
  ];
  if (undoneAt !== undefined) return lines;
  const git = elsewhere === undefined ? "git" : `git -C ${shellWord(elsewhere)}`;
  if (as === "commit")
    lines.push(`Your checkout is as it was. To look: ${git} show ${shellWord(branch ?? "")}`);
  if (as === "patch") lines.push(`To apply it: ${git} apply ${shellWord(file ?? "")}`);
  else if (conflicts) lines.push(`To resolve them: ${git} mergetool, or your editor`);
  if (undo) lines.push(`To take it back: agent-bridge adopt ${shellWord(id)} --undo`);
  return lines;
}

export function progressLine(latestOutput: string): Line {
  return `          … ${excerpt(latestOutput, 100)}`;
}
