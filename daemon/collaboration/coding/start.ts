import { isAbsolute } from "node:path";
import { repositoryConfig } from "../../config/repositories";
import type { Config } from "../../config/schema";
import { BridgeError } from "../../protocol/errors";
import { option } from "../../protocol/option-wording";
import type { CodeRecord } from "./code-state";
import { proposeCommands } from "./commands/propose";
import { readInstructions } from "./git/instructions";
import { inspectRepository } from "./git/user-repository";

export interface CodeRequest {
  repository?: string;
  base?: string;
  testCommand?: string;
  setupCommand?: string;
}

/** Looks at the user's repository, without changing it, and settles the base and the commands. */
export async function planCode(
  config: Config,
  request: CodeRequest,
  earlierSubfolder?: string,
): Promise<CodeRecord> {
  if (request.repository === undefined || !isAbsolute(request.repository)) {
    throw new BridgeError(
      "invalid_input",
      `Coding needs a repository: give its absolute path with ${option("repository")}.`,
    );
  }
  const found = await inspectRepository(request.repository, request.base);
  const { repository, base } = found;
  const subfolder = earlierSubfolder ?? found.subfolder;
  const configured = repositoryConfig(config, repository.root);
  const proposed = await proposeCommands(repository.commits, base);

  let testCommandFrom = proposed.from === null ? "the default" : `proposed from ${proposed.from}`;
  if (configured.test !== undefined) testCommandFrom = "from the config";
  if (request.testCommand !== undefined) testCommandFrom = "given";
  const setupCommand = (request.setupCommand ?? configured.setup ?? proposed.setup ?? "").trim();

  return {
    repository: repository.root,
    subfolder,
    base,
    commit: base,
    testCommand: request.testCommand ?? configured.test ?? proposed.test,
    testCommandFrom,
    setupCommand: setupCommand === "" ? null : setupCommand,
    stage: "new",
    carryOver: null,
    uncommittedOn: null,
    instructions: await readInstructions(repository.commits, base, subfolder),
    files: [],
    diff: "",
    notices: [],
    consents: [],
    conflict: null,
    warnings: [],
    installed: null,
    split: null,
    touched: {},
    uncommitted: [],
    adoptions: [],
  };
}
