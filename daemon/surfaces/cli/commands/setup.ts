import type { Command } from "commander";
import { resolvePaths } from "../../../host/paths";
import { COMMAND_OPTIONS } from "../../../present/options/table";
import { counted } from "../../../present/wording";
import type { Diagnosis, SetupReport } from "../../../protocol/setup-api";
import { addCommand, EXIT, type JsonOption, outputFor } from "../command";
import { addOptions } from "../options";
import type { Line } from "../output";
import { table } from "../render/table";
import { type TrialOptions, tryRepository } from "../trial";

const DRY_RUN = ["--dry-run", "say what would change, and change nothing"] as const;

interface SetupOptions extends JsonOption {
  service?: boolean;
  dryRun?: boolean;
}

export function addSetupCommands(program: Command): void {
  addCommand(
    program,
    "install",
    "Connect Codex and Claude Code to Agent Bridge. This starts the daemon, puts the command in ~/.local/bin, and gives both agents the MCP server and a skill. It is safe to run again.",
    ["install", "install --dry-run", "install --service"],
  )
    .option("--service", "also have systemd or launchd keep the daemon running")
    .option(...DRY_RUN)
    .action(async (options: SetupOptions) => {
      const { install } = await import("../../../install/install");
      show(await install(resolvePaths(), process.env, options), options);
    });

  addCommand(program, "uninstall", "Undo what install did. Your data stays.", ["uninstall"])
    .option(...DRY_RUN)
    .action(async (options: SetupOptions) => {
      const { uninstall } = await import("../../../install/uninstall");
      show(await uninstall(resolvePaths(), process.env, options), options);
    });

  const doctor = addCommand(
    program,
    "doctor",
    "Check the set-up, and say how to fix what is wrong. It calls no model, and exits 1 if a check fails.",
    ["doctor", "doctor --repository ~/code/shop"],
  )
    .optionsGroup("To try a repository instead:")
    .option("--repository <dir>", "install and test it as a coding run would, with no agent")
    .option("--save", "write the commands into the config, if they work");
  addOptions(doctor, COMMAND_OPTIONS).action(async (options: TrialOptions) => {
    if (options.repository !== undefined) return tryRepository(options.repository, options);
    if (Object.keys(options).some((name) => name !== "json")) {
      doctor.error("That option is for trying a repository. Add --repository DIR.");
    }
    const { diagnose } = await import("../../../install/doctor/diagnose");
    const diagnosis = await diagnose(resolvePaths(), process.env);
    outputFor(options).report(diagnosis, diagnosisLines(diagnosis));
    if (!diagnosis.ok) process.exitCode = EXIT.failure;
  });

  program
    .command("run-service", { hidden: true })
    .description("What the service runs: the daemon, unless one runs or you have stopped it.")
    .option("--as-shell", "only print the next step, for the launcher to take")
    .action(async ({ asShell }: { asShell?: boolean }) => {
      const { runService, serviceStep } = await import("../../../install/service/run-service");
      const say = (text: string) => outputFor({}).warn([text]);
      if (asShell) process.stdout.write(await serviceStep(resolvePaths(), say));
      else process.exitCode = await runService(resolvePaths(), say);
    });
}

function show(report: SetupReport, options: JsonOption): void {
  outputFor(options).report(report, setupLines(report));
  if (!report.ok) process.exitCode = EXIT.failure;
}

function setupLines({ dryRun, steps, notes }: SetupReport): Line[] {
  return [
    ...(dryRun ? ["Nothing was changed. Without --dry-run, this would be the outcome:", ""] : []),
    ...table(steps.flatMap(({ outcome, name, detail }) => rows(outcome, name, detail))),
    ...(notes.length > 0 ? ["", ...notes] : []),
  ];
}

function diagnosisLines({ seenBy, checks }: Diagnosis): Line[] {
  const count = (wanted: string) => checks.filter(({ status }) => status === wanted).length;
  const totals = `${counted(count("failed"), "failure")}, ${counted(count("warning"), "warning")}.`;
  const viewpoint =
    seenBy === "daemon" ? "the daemon sees it" : "this shell sees it, with no daemon";
  return [
    ...table(
      checks.flatMap(({ status, name, detail, fix }) =>
        rows(status, name, fix === null ? detail : `${detail}\nFix: ${fix}`),
      ),
    ),
    "",
    `${totals} This is as ${viewpoint}.`,
  ];
}

function rows(state: string, name: string, text: string): string[][] {
  const label = state === "failed" ? "FAILED" : state;
  return text
    .split("\n")
    .map((line, index) => (index === 0 ? [label, name, line] : ["", "", line]));
}
