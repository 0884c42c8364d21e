import type { Command } from "commander";
import type { DaemonClient } from "../../../client/client";
import { lookUntil } from "../../../client/following";
import { routineName } from "../../../present/options/parsers";
import { promptOf } from "../../../present/routine-wording";
import { isSuccess } from "../../../present/states";
import { conversationMethods } from "../../../protocol/conversation-api";
import { BridgeError } from "../../../protocol/errors";
import type { Receipt } from "../../../protocol/routine";
import { routineMethods as methods } from "../../../protocol/routine-api";
import { addCommand, EXIT, type JsonOption, outputFor } from "../command";
import { callDaemon, withDaemon } from "../daemon";
import { argument, countWithin } from "../options";
import { receiptLines, routineLines, routineListLines } from "../render/routine";
import { addRoutineAddCommand, addRoutineEditCommand } from "./routine-add";

export function addRoutineCommands(program: Command): void {
  const group = program
    .command("routine")
    .description("Add, edit, list, run, pause or remove routines.");
  addRoutineAddCommand(group);
  addRoutineEditCommand(group);

  addCommand(group, "list", "List routines, with their next and last runs.", [
    "routine list",
  ]).action(async (options: JsonOption) => {
    const listed = await callDaemon(methods.list, {});
    outputFor(options).report(listed, routineListLines(listed.routines));
  });
  addForRoutine(group, "runs", "Show a routine and its past runs, newest first.")
    .option("--limit <n>", "how many", countWithin(methods.runs.params.shape.limit.unwrap()), 10)
    .action(showRuns);
  addForRoutine(group, "run", "Run a routine now. Its schedule stays the same.")
    .option("--watch", "wait for it, print its answer, and exit 0 only if it succeeds")
    .action(runNow);
  addForRoutine(
    group,
    "pause",
    "Pause a routine. A run that has already started continues.",
  ).action(change("pause"));
  addForRoutine(group, "resume", "Resume a routine at its next scheduled time.").action(
    change("resume"),
  );
  addForRoutine(
    group,
    "remove",
    "Delete a routine and its history. Any current run is stopped, and results are kept.",
  ).action(async (name: string, options: JsonOption) => {
    const removed = await callDaemon(methods.remove, { name });
    const also = removed.stoppedRun ? ", and stopped its run" : "";
    outputFor(options).report(removed, [`Removed ${name}${also}.`]);
  });
}

function addForRoutine(group: Command, name: string, description: string): Command {
  const command = addCommand(group, name, description, [`routine ${name} triage`]);
  return command.argument(
    "<name>",
    "a name from `agent-bridge routine list`",
    argument(routineName),
  );
}

function change(method: "pause" | "resume") {
  return async (name: string, options: JsonOption) => {
    const routine = await callDaemon(methods[method], { name });
    outputFor(options).report(routine, routineLines(routine));
  };
}

function showRuns(name: string, options: JsonOption & { limit: number }): Promise<void> {
  return withDaemon(async (daemon) => {
    const routine = await daemon.call(methods.get, { name });
    const page = await daemon.call(methods.runs, { name, limit: options.limit });
    const { task } = routine;
    outputFor(options).report(page, [
      ...routineLines(routine),
      task.kind === "agent" ? "Prompt:" : "Goal:",
      { quote: promptOf(task) ?? "none" },
      "",
      ...page.receipts.flatMap((receipt) => receiptLines(receipt, routine)),
      ...(page.receipts.length === 0 ? ["No runs yet."] : []),
      ...(page.more ? ["There are earlier ones: raise --limit."] : []),
    ]);
  });
}

function runNow(name: string, options: JsonOption & { watch?: boolean }): Promise<void> {
  const output = outputFor(options);
  return withDaemon(async (daemon) => {
    const routine = await daemon.call(methods.get, { name });
    const begun = await daemon.call(methods.run, { name });
    const receipt = options.watch ? await untilSettled(daemon, begun) : begun;
    const isFine = ["running", "skipped"].includes(receipt.outcome);
    if (!isFine && !isSuccess(receipt.outcome)) process.exitCode = EXIT.failure;
    if (!options.watch || receipt.outcome !== "completed" || receipt.turn === null) {
      output.report(receipt, receiptLines(receipt, routine));
      return;
    }
    const turn = await daemon.call(conversationMethods.turn, { turn: receipt.turn });
    output.warn(receiptLines({ ...receipt, summary: null }, routine));
    output.report(receipt, []);
    output.document(`${turn.answer?.trimEnd() ?? ""}\n`);
    output.warn([...turn.notices, ...turn.artifacts.map((file) => `File: ${file.path}`)]);
  });
}

/** Until the run has ended, or cannot go on by itself. */
function untilSettled(daemon: DaemonClient, { id, routine }: Receipt): Promise<Receipt> {
  return lookUntil(daemon, { topic: "routine", subject: routine }, async () => {
    const { receipts } = await daemon.call(methods.runs, { name: routine });
    const receipt = receipts.find((candidate) => candidate.id === id);
    if (!receipt) throw new BridgeError("not_found", `The run of ${routine} was removed.`);
    return receipt.outcome === "running" ? undefined : receipt;
  });
}
