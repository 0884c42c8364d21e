import { readFile } from "node:fs/promises";
import { commandInWords, outcomeInWords } from "../../present/coding-wording";
import { plainText } from "../../present/plain-text";
import type { CommandRun } from "../../protocol/coding";
import type { Ending, Recorder, Step } from "../../repository/environment/shell";
import type { ActiveRun } from "./active-run";
import type { CommandRunRecord } from "./state/repository-records";
import type { StoredRun } from "./state/stored-run";

const STORED_TAIL_CHARS = 6000;
const LIVE_TAIL_BYTES = 2000;

export function recorderFor(active: ActiveRun): Recorder {
  return async (step) => {
    const started = await active.change((stored) => recordStart(stored, step));
    return {
      id: started.id,
      logFile: active.logFile(started.id),
      onProgress(line) {
        if (step.purpose !== "agent") active.announce({ type: "output", run: started.id, line });
      },
      end: (ending) => active.change((stored) => recordEnd(stored, started, ending)),
    };
  };
}

function recordStart(stored: StoredRun, step: Step): CommandRunRecord {
  const run: CommandRunRecord = {
    ...step,
    id: stored.all("runs").length + 1,
    step: stored.run.step.number,
    outcome: "running",
    exitCode: null,
    durationMs: 0,
    tail: "",
    startedAt: stored.now(),
  };
  stored.add("runs", run);
  announce(stored, run);
  return run;
}

function recordEnd(stored: StoredRun, run: CommandRunRecord, ending: Ending): void {
  const { outcome, exitCode, durationMs, output, tests, hint } = ending;
  const end = ["agent", "probe"].includes(run.purpose) ? "" : output.slice(-STORED_TAIL_CHARS);
  const tail = hint === undefined ? end : `${end.trimEnd()}\n\n[Agent Bridge] ${hint}`;
  const ended = { ...run, outcome, exitCode, durationMs, tail, tests };
  stored.change("runs", { id: run.id }, ended);
  announce(stored, ended);
}

function announce(stored: StoredRun, run: CommandRun): void {
  const { id, purpose, tree, command, outcome } = run;
  if (purpose !== "agent") {
    stored.report(
      "run",
      null,
      String(id),
      `${commandInWords(run)}: ${outcomeInWords(run)} (${command})`,
    );
  } else if (outcome !== "running") {
    const seat = tree === "peer" ? "peer" : "initiator";
    stored.report("run", seat, String(id), `ran (${outcomeInWords(run)}): ${command}`);
  }
}

/** The end of what a command has printed, or what it is waiting for. */
export async function outputSoFar(active: ActiveRun, command: string): Promise<string> {
  const running = active.stored.all("runs", { outcome: "running" });
  const own = running.findLast((run) => run.command === command);
  if (!own) return "It starts once the dependencies are installed and the sources are built.";
  const log = await readFile(active.logFile(own.id)).catch(() => Buffer.alloc(0));
  const tail = plainText(log.subarray(-LIVE_TAIL_BYTES).toString());
  return tail === "" ? "It has printed nothing yet." : `The end of its output so far:\n${tail}`;
}
