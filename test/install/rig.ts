import * as fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { keptPaths } from "../../daemon/client/kept-paths";
import { resolvePaths } from "../../daemon/host/paths";
import { diagnosisSchema } from "../../daemon/protocol/setup-api";
import { type BridgeOptions, type TestBridge, testBridge } from "../support/daemon";
import { installationOf } from "../support/installation";

export const AWKWARD_NAME = `it's a "home" $x %h & \\ <é>`;

/** Keeps its state in files beside itself, and logs its arguments. No real manager is reached. */
const SYSTEMCTL = `#!/bin/sh
echo "$*" >> "$0.log"
[ ! -e "$0.unreachable" ] || { echo "Failed to connect to bus" >&2; exit 1; }
case $2 in
  enable) : > "$0.enabled" ;;
  restart) : > "$0.active" ;;
  disable) rm -f "$0.enabled" "$0.active" ;;
  is-enabled) [ -e "$0.enabled" ] ;;
  is-active) [ -e "$0.active" ] ;;
esac
`;

/** A user whose home and state folder have every character that needs quoting somewhere. */
export function newUser(options: BridgeOptions = {}) {
  const bridge = testBridge({ stateDir: `state ${AWKWARD_NAME}`, ...options, config: undefined });
  const home = join(bridge.home, AWKWARD_NAME);
  fs.mkdirSync(home);
  bridge.env.HOME = home;
  delete bridge.env.AGENT_BRIDGE_ROOT;
  Object.assign(bridge.paths, resolvePaths(bridge.env));
  if (options.config) bridge.writeConfig(options.config);
  const systemctl = join(bridge.bin, "systemctl");
  writeFile(systemctl, SYSTEMCTL, 0o755);
  const kept = keptPaths(home);

  /** By default with no variable but the two that Codex gives a server. */
  function run(program: string, args: string[], env: Record<string, string> = {}) {
    const bare = { HOME: home, PATH: bridge.env.PATH };
    const how = { extendEnv: false, cwd: bridge.home, input: "", reject: false };
    return execa(program, args, { ...how, env: { ...bare, ...env } });
  }

  async function launchJson(args: string[]) {
    const { exitCode, stdout, stderr } = await run(kept.command, [...args, "--json"]);
    expect(exitCode, `${stdout}\n${stderr}`).toBe(0);
    return JSON.parse(stdout);
  }

  /** A folder such as an editor or npm keeps, of this build under another version number. */
  function installation(version: string) {
    const root = installationOf(bridge.home, version);
    return {
      json: (args: string[], node?: string) => bridge.json(args, { root, node }),
      remove: () => fs.rmSync(root, { recursive: true }),
    };
  }

  return {
    bridge,
    home,
    kept,
    systemctl,
    run,
    installation,
    launch: (args: string[], env?: Record<string, string>) => run(kept.command, args, env),
    launchJson,
  };
}

export function outcomes({ steps }: any): Record<string, string> {
  return Object.fromEntries(steps.map(({ name, outcome }: any) => [name, outcome]));
}

/** Runs `doctor`, and expects a fix with each warning and failure. */
export async function doctor(bridge: TestBridge, env?: Record<string, string>) {
  const { exitCode, stdout } = await bridge.cli(["doctor", "--json"], { env });
  const { seenBy, checks } = diagnosisSchema.parse(JSON.parse(stdout));
  for (const { name, status, fix } of checks) {
    expect(Boolean(fix), name).toBe(status === "warning" || status === "failed");
  }
  return {
    exitCode,
    seenBy,
    checks: Object.fromEntries(checks.map((check) => [check.name, check])),
    statuses: Object.fromEntries(checks.map(({ name, status }) => [name, status])),
  };
}

/** Every entry beneath a folder, in a form that differs if it was written again. */
export function snapshot(folder: string): Record<string, string> {
  const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true });
  return Object.fromEntries(
    entries.map((entry) => {
      const path = join(entry.parentPath, entry.name);
      const { ino, mtimeMs, mode } = fs.lstatSync(path);
      return [relative(folder, path), entry.isDirectory() ? "folder" : [ino, mtimeMs, mode].join()];
    }),
  );
}

export function read(path: string): string {
  return fs.readFileSync(path, "utf8");
}

export function writeFile(path: string, text: string, mode?: number): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text, { mode });
}
