#!/usr/bin/env node
import { CommanderError } from "commander";
import { errorCodeOf, messageOf } from "../../host/errors";
import { asFlag } from "../../present/options/naming";
import { EXIT } from "./command";
import { Output } from "./output";
import { createProgram } from "./program";

/** Nothing calls process.exit while there is a reader, so output of any size is written in full. */
async function main(args: string[]): Promise<void> {
  const { program, current } = createProgram();
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) reportUsage(error, args, current());
    else reportFailure(error, new Output(wantsJson(args)));
  }
}

function reportUsage(error: CommanderError, args: string[], command: string): void {
  if (error.exitCode === 0) return;
  process.exitCode = EXIT.usage;
  // With no command at all, the help has been shown.
  if (error.code === "commander.help") return;
  const message = `${error.message.replace(/^error: /, "")}\nSee: ${command} --help`;
  new Output(wantsJson(args)).fail("invalid_input", message);
}

function reportFailure(error: unknown, output: Output): void {
  process.exitCode = EXIT.failure;
  output.fail(errorCodeOf(error), messageOf(error, asFlag));
}

/** Read from the arguments, since they may be what could not be parsed. */
function wantsJson(args: string[]): boolean {
  const end = args.indexOf("--");
  return (end < 0 ? args : args.slice(0, end)).includes("--json");
}

// As with `| head`: the reader has what it wanted. A run that was not seen to complete still fails.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
    process.exit();
  });
}

void main(process.argv.slice(2));
