import { type Command, Option } from "commander";
import prettyBytes from "pretty-bytes";
import { resolvePaths } from "../../../host/paths";
import { CLEAN_OPTIONS } from "../../../present/options/table";
import { counted, dateAndTime } from "../../../present/wording";
import { codingMethods } from "../../../protocol/coding-api";
import { upkeepMethods } from "../../../protocol/upkeep-api";
import { addCommand, EXIT, ID_HELP, type JsonOption, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { absolutePath, addOptions, givenParams } from "../options";
import { cleaningLines, keptLine } from "../render/status";

interface CleanOptions extends JsonOption {
  adopted?: boolean;
  olderThan?: number;
  dryRun?: boolean;
  force?: boolean;
  caches?: boolean;
}

export function addUpkeepCommands(program: Command): void {
  const cleaning = addCommand(
    program,
    "clean",
    "Remove the worktrees of finished runs. Each result, and any unmerged work, is kept as a ref.",
    ["clean 3f2a", "clean --adopted", "clean --older-than 30d --dry-run"],
  ).argument("[id]", ID_HELP);
  addOptions(cleaning, CLEAN_OPTIONS)
    .option("--force", "with an id alone: also remove files that no commit can hold")
    .addOption(
      new Option(
        "--caches",
        "instead, remove the downloads and installations that runs share",
      ).conflicts(["adopted", "olderThan", "dryRun", "force"]),
    )
    .action(clean);

  addCommand(
    program,
    "backup",
    "Write the database and the files of runs and threads to one private archive. Work goes on meanwhile.",
    ["backup ~/agent-bridge-backup.tar.gz"],
  )
    .argument("<file>", "a .tar.gz that does not exist yet")
    .action(backUp);

  addCommand(
    program,
    "restore",
    "Put a backup in place, once the daemon is stopped. What it replaces is kept.",
    ["restore ~/agent-bridge-backup.tar.gz"],
  )
    .argument("<file>", "written by backup")
    .action(restore);
}

async function clean(id: string | undefined, options: CleanOptions, command: Command) {
  const { adopted, olderThan, dryRun, force } = options;
  if (options.caches) {
    if (id !== undefined) command.error("Runs share the caches, so --caches takes no id.");
    const cleaned = await callDaemon(codingMethods.cleanCaches, {});
    outputFor(options).report(cleaned, [
      `Removed the caches of ${counted(cleaned.repositories, "checkout")}.`,
    ]);
    return;
  }
  const hasFilter = adopted === true || olderThan !== undefined;
  if (id === undefined && !hasFilter) {
    command.error(
      "Nothing was removed. Give a run's id, --adopted or --older-than 30d; add --dry-run to look first.",
    );
  }
  if (id !== undefined && !hasFilter && !dryRun) {
    const cleaned = await callDaemon(codingMethods.clean, { id, force });
    outputFor(options).report(cleaned, [
      "The worktrees are removed.",
      ...cleaned.kept.map(keptLine),
    ]);
    return;
  }
  if (force) command.error("--force destroys files, so it takes one id and no other option.");
  const cleaned = await callDaemon(codingMethods.cleanMany, {
    id,
    ...givenParams(CLEAN_OPTIONS, options),
  });
  outputFor(options).report(cleaned, cleaningLines(cleaned));
  const wasRefused = cleaned.runs.some(({ outcome }) => outcome === "refused");
  if (wasRefused && !dryRun) process.exitCode = EXIT.failure;
}

async function backUp(typed: string, options: JsonOption): Promise<void> {
  const written = await callDaemon(upkeepMethods.backup, { file: absolutePath(typed) });
  const { file, bytes, leftOut, needWorktrees } = written;
  outputFor(options).report(written, [
    `Wrote ${file} (${prettyBytes(bytes)}). It leaves out:`,
    ...leftOut.map((what) => `  - ${what}`),
    ...needWorktrees.map(
      (id) => `Coding run ${id} is unfinished, and needs its worktrees to go on.`,
    ),
  ]);
}

async function restore(typed: string, options: JsonOption): Promise<void> {
  // Node 22 would warn that node:sqlite is experimental.
  process.removeAllListeners("warning");
  // Here, so that no other command loads a database engine.
  const { restoreBackup } = await import("../../../upkeep/restore");
  const { createdAt, replaced } = await restoreBackup(resolvePaths(), absolutePath(typed));
  outputFor(options).report({ createdAt, replaced }, [
    `Restored the backup of ${dateAndTime(createdAt)}.`,
    ...(replaced === null ? [] : [`What it replaced is in ${replaced}`]),
    "Unfinished work waits for: agent-bridge start",
  ]);
}
