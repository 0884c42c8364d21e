import { commandInWords, outcomeInWords } from "../../../../present/coding-wording";
import type { CommandRun } from "../../../../protocol/coding";
import type { Ending, Recorder, Step } from "../../../../repository/environment/shell";
import type { StoredRun } from "../../../engine/state/stored-run";
import type { CommandRunRecord } from "../../../engine/state/repository-records";
import { codeOf } from "../code-state";
import type { Workshop } from "../workshop";

const STORED_TAIL_CHARS = 6000;

export function recorderFor(workshop: Workshop): Recorder {
  return async (step) => {
    const started = await workshop.change((stored) => recordStart(stored, step));
    return {
      id: started.id,
      logFile: workshop.logFile(started.id),
      onProgress(line) {
        if (step.purpose !== "agent") workshop.announce({ type: "output", run: started.id, line });
      },
      end: (ending) => workshop.change((stored) => recordEnd(stored, started, ending)),
    };
  };
}

function recordStart(stored: StoredRun, step: Step): CommandRunRecord {
  const run: CommandRunRecord = {
    ...step,
    id: codeOf(stored).runs.length + 1,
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
