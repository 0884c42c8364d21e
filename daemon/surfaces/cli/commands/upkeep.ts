import { type Command, Option } from "commander";
import prettyBytes from "pretty-bytes";
import { resolvePaths } from "../../../host/paths";
import { CLEAN_OPTIONS } from "../../../present/options/table";
import { keptInWords } from "../../../present/upkeep-wording";
import { counted, dateAndTime } from "../../../present/wording";
import { codingMethods } from "../../../protocol/coding-api";
import { upkeepMethods } from "../../../protocol/upkeep-api";
import { addCommand, EXIT, ID_HELP, type JsonOption, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { absolutePath, addOptions, givenParams } from "../options";
import { cleaningLines } from "../render/status";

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
    "Free disk space by removing the worktrees of finished runs. Their results and any unmerged work are kept in Git.",
    ["clean 3f2a", "clean --adopted", "clean --older-than 30d --dry-run"],
  ).argument("[id]", ID_HELP);
  addOptions(cleaning, CLEAN_OPTIONS)
    .option("--force", "clean one run even if that loses files which Git cannot keep")
    .addOption(
      new Option(
        "--caches",
        "remove cached downloads and installed dependencies instead",
      ).conflicts(["adopted", "olderThan", "dryRun", "force"]),
    )
    .action(clean);

  addCommand(
    program,
    "backup",
    "Back up your runs, threads and routines to one file. Work continues meanwhile.",
    ["backup ~/agent-bridge-backup.tar.gz"],
  )
    .argument("<file>", "a .tar.gz that does not exist yet")
    .action(backUp);

  addCommand(
    program,
    "restore",
    "Restore a backup. Stop the daemon first. Your present data is moved aside, not deleted.",
    ["restore ~/agent-bridge-backup.tar.gz"],
  )
    .argument("<file>", "a file that `agent-bridge backup` wrote")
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
      ...cleaned.kept.map(keptInWords),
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
