import { join } from "node:path";
import { type Command, Option } from "commander";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import { resolvePaths } from "../../../host/paths";
import { addCommand, EXIT, type JsonOption, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { watch } from "../watch/watch";
import { verificationLines } from "./verify";

const MODES = collaborationMethods.demo.params.shape.mode.unwrap().options;

export function addDemoCommand(program: Command): void {
  addCommand(
    program,
    "demo",
    "Watch a scripted demo of a report or a code change. It needs no login and calls no model.",
    ["demo", "demo --mode collaborative_coding"],
  )
    .addOption(new Option("--mode <mode>", "what kind of result").choices(MODES).default("report"))
    .action(runDemo);
}

async function runDemo(options: JsonOption & { mode: (typeof MODES)[number] }): Promise<void> {
  const output = outputFor(options);
  const request = { mode: options.mode, workspace: process.cwd() };
  const run = await watch(await callDaemon(collaborationMethods.demo, request), output);
  if (run.status !== "completed") {
    output.report(run, []);
    return;
  }

  const { verifyFolder } = await import("../../../collaboration/modes/modes");
  const verification = await verifyFolder(run.dir, resolvePaths());
  if (!verification.ok) process.exitCode = EXIT.failure;
  output.report({ ...run, verification }, [
    "",
    "Checking the folder against its receipt, as `agent-bridge verify` does:",
    ...verificationLines(verification),
    "",
    'With your own agents: agent-bridge new --goal "..." --watch',
    "The daemon keeps running until: agent-bridge stop",
    `Read the result: ${join(run.dir, "final.md")}`,
  ]);
}
