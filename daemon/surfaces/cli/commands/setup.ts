import type { Command } from "commander";
import { resolvePaths } from "../../../protocol/paths";
import type { SetupReport } from "../../../protocol/setup-api";
import { addCommand, EXIT, type JsonOption, outputFor } from "../command";
import { diagnosisLines, setupLines } from "../render/setup";

const DRY_RUN = ["--dry-run", "say what would change, and change nothing"] as const;

interface SetupOptions extends JsonOption {
  service?: boolean;
  dryRun?: boolean;
}

export function addSetupCommands(program: Command): void {
  addCommand(
    program,
    "install",
    "Connect Codex and Claude Code to Agent Bridge. It starts the daemon, puts a launcher in ~/.local/bin, and gives each the MCP server and a skill. It can be repeated.",
    ["install", "install --dry-run", "install --service"],
  )
    .option("--service", "also have systemd or launchd keep the daemon running")
    .option(...DRY_RUN)
    .action(async (options: SetupOptions) => {
      const { install } = await import("../../install/install");
      show(await install(resolvePaths(), process.env, options), options);
    });

  addCommand(program, "uninstall", "Undo what install did. Your data stays.", ["uninstall"])
    .option(...DRY_RUN)
    .action(async (options: SetupOptions) => {
      const { uninstall } = await import("../../install/uninstall");
      show(await uninstall(resolvePaths(), process.env, options), options);
    });

  addCommand(
    program,
    "doctor",
    "Check the set-up, and say how to fix what is wrong. It calls no model, and exits 1 if a check fails.",
    ["doctor"],
  ).action(async (options: JsonOption) => {
    const { diagnose } = await import("../../install/doctor/diagnose");
    const diagnosis = await diagnose(resolvePaths(), process.env);
    outputFor(options).report(diagnosis, diagnosisLines(diagnosis));
    if (!diagnosis.ok) process.exitCode = EXIT.failure;
  });

  program
    .command("run-service", { hidden: true })
    .description("What the service runs: the daemon, unless one runs or you have stopped it.")
    .action(async () => {
      const { runService } = await import("../../install/service/run-service");
      process.exitCode = await runService(resolvePaths(), (text) => outputFor({}).warn([text]));
    });
}

function show(report: SetupReport, options: JsonOption): void {
  outputFor(options).report(report, setupLines(report));
  if (!report.ok) process.exitCode = EXIT.failure;
}
