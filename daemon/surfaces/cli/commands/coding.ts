import { resolve } from "node:path";
import type { Command } from "commander";
import { ADOPT_OPTIONS } from "../../../present/options/table";
import { codingMethods } from "../../../protocol/coding-api";
import { addCommand, ID_HELP, type JsonOption, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { addOptions, givenParams } from "../options";
import { adoptionLines } from "../render/code";

export function addCodingCommands(program: Command): void {
  const command = addCommand(
    program,
    "adopt",
    "Bring an approved change to your repository, by default as one commit of yours on a new branch.",
    ["adopt 3f2a", "adopt 3f2a --merge", "adopt 3f2a --patch fix.patch"],
  ).argument("<id>", ID_HELP);
  addOptions(command, ADOPT_OPTIONS).action(adopt);
}

async function adopt(id: string, options: JsonOption & { patch?: string }): Promise<void> {
  const { patch } = options;
  const adoption = await callDaemon(codingMethods.adopt, {
    id,
    ...givenParams(ADOPT_OPTIONS, options),
    ...(patch !== undefined && { as: "patch", file: resolve(patch) }),
  });
  outputFor(options).report(adoption, adoptionLines(adoption));
}
