import type { Command } from "commander";
import * as z from "zod";
import { connectToDaemon } from "../../../client/client";
import { lockHolder } from "../../../client/daemon-lock";
import { startInForeground } from "../../../client/foreground";
import { stopDaemon } from "../../../client/launcher";
import { systemClock } from "../../../host/clock";
import { type LogEntry, readLog } from "../../../host/log";
import { type Paths, resolvePaths } from "../../../host/paths";
import { readyDaemon, wasStoppedDeliberately } from "../../../host/state-folder";
import { diskInWords } from "../../../present/upkeep-wording";
import { dateAndTime } from "../../../present/wording";
import { agentMethods } from "../../../protocol/agents-api";
import { daemonMethods, type DaemonStatus } from "../../../protocol/daemon-api";
import { type DiskUse, upkeepMethods } from "../../../protocol/upkeep-api";
import { DiskMeter } from "../../../upkeep/disk-meter";
import { addCommand, ID_HELP, type JsonOption, outputFor } from "../command";
import { callDaemon, withDaemon } from "../daemon";
import { countWithin } from "../options";
import type { Line } from "../output";
import { agentLines, mattermostLines } from "../render/status";
import { table } from "../render/table";

export function addDaemonCommands(program: Command): void {
  addCommand(
    program,
    "start",
    "Start the background process, and resume the work that `stop` paused. Other commands also start the daemon when they need it, but leave that work paused.",
    ["start", "start --foreground"],
  )
    .option("--foreground", "stay attached and log to standard error, until Ctrl-C")
    .action(start);

  addCommand(program, "stop", "Pause all work and stop the daemon.", ["stop"]).action(stop);

  addCommand(
    program,
    "status",
    "Show the daemon, its agents and its disk use. It never starts the daemon.",
    ["status"],
  ).action(showStatus);

  addCommand(
    program,
    "logs",
    "Show the end of the daemon's log, or of one run's part of it. It needs no daemon.",
    ["logs", "logs 3f2a --lines 1000"],
  )
    .argument("[id]", ID_HELP)
    .option("--lines <n>", "how many entries", countWithin(z.int().min(1)), 200)
    .action(showLogs);
}

async function start(options: JsonOption & { foreground?: boolean }): Promise<void> {
  const foreground = options.foreground ? await startInForeground(resolvePaths()) : undefined;
  const status = await withDaemon(async (daemon) => {
    await daemon.call(daemonMethods.resume, {});
    return daemon.call(daemonMethods.status, {});
  });
  outputFor(options).report({ running: true, ...status }, statusLines(status));
  if (foreground) process.exitCode = await foreground.exited;
}

async function stop(options: JsonOption): Promise<void> {
  const pid = await stopDaemon(resolvePaths());
  outputFor(options).report({ stopped: pid !== undefined, pid: pid ?? null }, [
    pid === undefined
      ? "The daemon was not running."
      : `Stopped the daemon (pid ${pid}). Unfinished work waits for: agent-bridge start`,
  ]);
}

async function showStatus(options: JsonOption): Promise<void> {
  const paths = resolvePaths();
  const output = outputFor(options);
  if (!readyDaemon(paths)) {
    const pid = lockHolder(paths)?.pid ?? null;
    const meter = new DiskMeter(paths, systemClock);
    const disk = { ...(await meter.read()), measuring: false };
    meter.close();
    const value = { running: false, pid, stateDir: paths.stateDir, agents: [], disk };
    const diskLines = disk.bytes?.total === 0 ? [] : [`Disk: ${diskInWords(disk)}`];
    output.report(value, [absence(paths, pid), ...diskLines]);
    return;
  }
  const daemon = await connectToDaemon(paths);
  const [status, disk] = await Promise.all([
    daemon.call(daemonMethods.status, {}),
    daemon.call(upkeepMethods.disk, {}),
  ]).finally(() => daemon.close());
  output.report({ running: true, ...status, disk }, statusLines(status, disk));
}

function absence(paths: Paths, pid: number | null): string {
  if (pid !== null) return `The daemon (pid ${pid}) is starting or stopping.`;
  const state = wasStoppedDeliberately(paths) ? "was stopped" : "is not running";
  return `The daemon ${state}. Start it: agent-bridge start`;
}

function statusLines(status: DaemonStatus, disk?: DiskUse): Line[] {
  const facts = [
    ["Version", `${status.version}, on Node ${status.node} with ${status.engine}`],
    ["State", status.stateDir],
    ["Config", status.configFile],
    ...(disk ? [["Disk", diskInWords(disk)]] : []),
  ];
  return [
    `The daemon is running (pid ${status.pid}) since ${dateAndTime(status.startedAt)}.`,
    ...table(facts, "  "),
    "",
    ...(status.agents.length > 0
      ? status.agents.flatMap(agentLines)
      : ["No agent was found. Install Codex, Claude Code or Pi, or name one in the config."]),
    ...(status.mattermost ? ["", ...mattermostLines(status.mattermost)] : []),
  ];
}

function showLogs(id: string | undefined, options: JsonOption & { lines: number }): void {
  const { logsDir } = resolvePaths();
  const entries = readLog(logsDir, { collaboration: id, limit: options.lines });
  const nothing = `Nothing is logged${id ? ` for ${id}` : ""} in ${logsDir}.`;
  outputFor(options).report({ entries }, entries.length > 0 ? entries.map(logLine) : [nothing]);
}

function logLine({ time, level, msg, ...fields }: LogEntry): string {
  const details = Object.entries(fields).map(([key, value]) => ` ${key}=${JSON.stringify(value)}`);
  return `${time} ${level.padEnd(5)} ${msg}${details.join("")}`;
}

export function addAgentCommands(program: Command): void {
  addCommand(
    program,
    "reload",
    "Restart an agent with its latest settings. Running turns are not interrupted. If the new process cannot start, the old one is kept.",
    ["reload codex"],
  )
    .argument("<agent>", "a name from `agent-bridge status`")
    .action(async (agent: string, options: JsonOption) => {
      const status = await callDaemon(agentMethods.reload, { agent });
      outputFor(options).report(status, agentLines(status));
    });
}
