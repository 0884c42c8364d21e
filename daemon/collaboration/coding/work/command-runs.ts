import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { CommandRun } from "../../../protocol/coding";
import type { Board } from "../../state/board";
import { codeOf, type CommandRunRecord, shortCommit } from "../code-state";
import { foundNoTests } from "../commands/no-tests";
import type { CommandResult } from "../sandbox/sandbox";
import type { Site } from "../../site";

const STORED_TAIL_CHARS = 6000;

export interface CommandOrder extends Pick<CommandRun, "purpose" | "tree" | "command" | "commit"> {
  root: string;
  signal: AbortSignal;
}

export interface FinishedRun extends CommandRunRecord {
  /** Its start and its end, which is more than is stored. */
  output: string;
}

/** Every command goes through here, so that each is sandboxed and on the record before it starts. */
export async function runCommand(site: Site, order: CommandOrder): Promise<FinishedRun> {
  const { sandbox, config } = site.context;
  const { grants } = site;
  const { root, signal, ...what } = order;
  const setUp = order.purpose === "setup";
  const confinement = {
    sandbox: await sandbox.check(grants),
    grants: {
      network: setUp || grants.sandbox === "none",
      variables: grants.env.map((entry) => entry.replace(/=[^]*/, "")),
      copies: grants.copy,
      readOnly: grants.read_only,
      ports: grants.allow_ports,
    },
  };
  const started = await site.change((board) => recordStart(board, { ...what, ...confinement }));

  const logFile = site.logFile(started.id);
  const result = await sandbox.run({
    command: order.command,
    root,
    grants,
    setUp,
    signal,
    timeoutMs: config.current().sessions.coding_agent_timeout_ms,
    downloadsDir: join(site.dir, "downloads"),
    readable: await (await site.workspace()).gitReadablePaths(),
    logFile,
  });
  const outcome = await outcomeOf(started, result, logFile);
  const finished = await site.change((board) => recordEnd(board, { ...started, outcome }, result));
  return { ...finished, output: result.output };
}

type Known = Omit<CommandOrder, "root" | "signal"> & Pick<CommandRun, "sandbox" | "grants">;

function recordStart(board: Board, known: Known): CommandRunRecord {
  const run: CommandRunRecord = {
    ...known,
    id: codeOf(board).runs.length + 1,
    step: board.run.step.number,
    outcome: "running",
    exitCode: null,
    durationMs: 0,
    tail: "",
    startedAt: board.now(),
  };
  board.add("runs", run);
  announce(board, run);
  return run;
}

function recordEnd(board: Board, run: CommandRunRecord, result: CommandResult): CommandRunRecord {
  const { exitCode, durationMs, output } = result;
  const tail = run.purpose === "agent" ? "" : output.slice(-STORED_TAIL_CHARS);
  const ended = { ...run, exitCode, durationMs, tail };
  board.change("runs", { id: run.id }, ended);
  announce(board, ended);
  return ended;
}

async function outcomeOf(
  { purpose }: CommandRun,
  result: CommandResult,
  logFile: string,
): Promise<CommandRun["outcome"]> {
  if (result.outcome === "aborted") return "interrupted";
  if (result.outcome === "timed_out") return "timed_out";
  if (purpose === "base" || purpose === "gate") {
    // The one package that has tests may be in the part of the output that was left out.
    const output = result.omittedBytes > 0 ? await readFile(logFile, "utf8") : result.output;
    if (foundNoTests({ exitCode: result.exitCode, output })) return "no_tests";
  }
  return result.exitCode === 0 ? "passed" : "failed";
}

function announce(board: Board, { id, purpose, tree, command, commit, outcome }: CommandRun): void {
  const state = outcome.replace("_", " ");
  if (purpose === "agent") {
    const seat = tree === "peer" ? "peer" : "initiator";
    if (outcome !== "running") board.report("run", seat, String(id), `ran (${state}): ${command}`);
    return;
  }
  const subject = {
    setup: `Set-up in the ${tree} checkout`,
    base: "Tests on the base",
    gate: `Tests on commit ${shortCommit(commit)}`,
  }[purpose];
  board.report("run", null, String(id), `${subject}: ${state} (${command})`);
}
