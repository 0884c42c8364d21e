import { posix } from "node:path";
import { projectConfig } from "../../config/repositories";
import type { Config } from "../../config/schema";
import type { Checkout } from "../snapshots/starting-point";
import { type Commands, Project } from "./project";
import { proposeCommands } from "./propose";

/** Each takes the place of the config's and of the proposal. An empty one means none. */
export interface GivenCommands {
  testCommand?: string;
  setupCommand?: string;
  buildCommand?: string;
  checks?: Record<string, string>;
}

export interface Settled {
  commands: Commands;
  /** Where the test command came from, in words. */
  testFrom: string;
}

export const PROPOSED = "proposed from";

/** What the user gave, else what their config has, else a proposal from the commit's files. */
export async function settleCommands(
  config: Config,
  { store, subfolder }: Checkout,
  commit: string,
  given: GivenCommands & { searchPath: string },
): Promise<Settled> {
  const { root } = store.user;
  const start = await Project.of(store.commits, commit, subfolder);
  const machine = { checkout: root, searchPath: given.searchPath };
  const saved = projectConfig(config, root, subfolder);
  const from = saved ? start.at(posix.relative(`/${subfolder}`, `/${saved.folder}`)) : start;
  const proposal = await proposeCommands(from, machine);
  const folder = saved?.folder ?? proposal.folder;
  const proposed = proposal.folder === folder ? proposal : undefined;
  const section = saved?.section;

  let testFrom = proposed?.test ? `${PROPOSED} ${proposed.from ?? ""}` : "none was found";
  if (section?.test !== undefined) testFrom = "from the config";
  if (given.testCommand !== undefined) testFrom = "given";
  const test = given.testCommand ?? section?.test ?? proposed?.test ?? "";
  const setup = (given.setupCommand ?? section?.setup ?? proposed?.setup ?? "").trim() || null;
  // A proposed build belongs with the set-up that was proposed beside it.
  const proposedBuild = setup === proposed?.setup ? proposed.build : null;
  const build = given.buildCommand ?? section?.build ?? proposedBuild;
  const checks = withoutBlanks({ ...section?.checks, ...given.checks });
  return { commands: { folder, setup, build, test, checks }, testFrom };
}

export function withoutBlanks(checks: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(checks).filter(([, command]) => command !== ""));
}
