import { AgentFailure } from "../../host/agent-failure";
import type { WorkerSettings } from "../../protocol/worker";
import type { Children } from "./children";

export interface Requirement {
  program: string;
  /** The oldest release that passes the contract suite: see `npm run test:versions`. */
  oldest: string;
  update: string;
}

/** Asks the program itself, which even a release that knows none of our options can answer. */
export async function requireVersion(
  { command, dataDir }: WorkerSettings,
  children: Children,
  requirement: Requirement,
): Promise<string> {
  const { stdout } = await children.run(command, ["--version"], { cwd: dataDir });
  const version = /\d+\.\d+\.\d+\S*/.exec(stdout)?.[0] ?? "unknown";
  refuseIfOlder(version, requirement);
  return version;
}

/** One that gives no number, as a build from source may, is judged by what it can do. */
export function isOlder(version: string, than: string): boolean {
  return /^(?!0\.0\.0)\d/.test(version) && version.localeCompare(than, "en", { numeric: true }) < 0;
}

export function refuseIfOlder(version: string, { program, oldest, update }: Requirement): void {
  if (!isOlder(version, oldest)) return;
  const message = `Agent Bridge needs ${program} ${oldest} or later, and this is ${version}. Run \`${update}\`.`;
  throw new AgentFailure({ code: "not_installed", message });
}
