import { resolve } from "node:path";
import type { Command } from "commander";
import type { Verification } from "../../../collaboration/engine/receipt/verify";
import { resolvePaths } from "../../../host/paths";
import { SCRIPTED_NOTICE } from "../../../present/wording";
import { addCommand, EXIT, type JsonOption, outputFor } from "../command";
import type { Line } from "../output";
import { checkbox } from "../render/table";

export function addVerifyCommand(program: Command): void {
  addCommand(
    program,
    "verify",
    "Check a result's folder against its receipt. This shows that the approved files are unchanged, not that they are correct.",
    ["verify ~/.local/state/agent-bridge/artifacts/3f2a9c1b"],
  )
    .argument("<dir>", "the folder that holds final.md and receipt.json")
    .option(
      "--repository <dir>",
      "a clone that has the approved commit (default: the run's repository)",
    )
    .action(async (dir: string, options: JsonOption & { repository?: string }) => {
      const { verifyFolder } = await import("../../../collaboration/modes/modes");
      const verification = await verifyFolder(resolve(dir), {
        stateDir: resolvePaths().stateDir,
        repository: options.repository && resolve(options.repository),
      });
      process.exitCode = verification.ok ? EXIT.ok : EXIT.failure;
      outputFor(options).report(verification, verificationLines(verification));
    });
}

export function verificationLines({ ok, checks, scripted, note }: Verification): Line[] {
  return [
    ...checks.map(({ name, passed, detail }) => `  ${checkbox(passed)} ${name}: ${detail}`),
    ok ? `Verified. ${note}` : "NOT VERIFIED: do not rely on this folder as an approved result.",
    ...(scripted ? [SCRIPTED_NOTICE] : []),
  ];
}
