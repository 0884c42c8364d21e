import * as z from "zod";
import { checkNameSchema } from "../../../../protocol/coding";
import { confinedPath } from "../../../../repository/files/paths";
import { Refusal } from "../../../engine/refusal";
import { defineTool, exactText, text } from "../../../engine/tools/tool";
import { codeOf, updateCode } from "../code-state";

const MAX_COMMAND_CHARS = 2000;
const optionalCommand = exactText(MAX_COMMAND_CHARS).trim().default("");

export const commandsPropose = defineTool({
  name: "commands_propose",
  description:
    "Propose how this project is installed, built and tested, as its README and CI files have it. The user confirms them before any is run. Each is a line for Bash.",
  input: z.strictObject({
    test: text(MAX_COMMAND_CHARS).describe("Runs the tests, without the network."),
    setup: optionalCommand.describe("Only downloads and installs dependencies, with the network."),
    build: optionalCommand.describe(
      "Builds the sources, without the network, if the tests do not.",
    ),
    checks: z
      .record(checkNameSchema, text(MAX_COMMAND_CHARS))
      .default({})
      .describe("Such as lint."),
    folder: z.string().max(500).default("").describe("Where they run, from the repository's root."),
  }),
  run({ test, setup, build, checks, folder }, stored) {
    if (codeOf(stored).testCommand !== "") throw new Refusal("The commands are settled already.");
    const commands = { test, setup: setup || null, build: build || null, checks };
    updateCode(stored, { proposal: { ...commands, folder: confinedPath("/worktree", folder) } });
    return "Recorded. The user is asked when your turn ends.";
  },
});
