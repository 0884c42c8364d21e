import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import which from "which";

const agentModules =
  process.env.AGENT_BRIDGE_TEST_AGENT_MODULES ??
  fileURLToPath(new URL("./agent-programs/node_modules", import.meta.url));
const NOT_INSTALLED = "run `node test/support/install-agents.mjs`";

/** `npm run test:full` adds tests that take long, mostly the same ones with further agents. */
export const IS_FULL_RUN = process.env.AGENT_BRIDGE_TEST_FULL === "1";

interface Program {
  find(): string | undefined;
  /** What is missing, and how to get it. */
  missing: string;
}

const programs = {
  codex: {
    find: () => pinned("@openai/codex/bin/codex.js", platformPackage("@openai", "codex")),
    missing: `the pinned Codex (${NOT_INSTALLED})`,
  },
  claude: {
    // Installed without scripts, the package's own `claude` is a stub.
    find: () => {
      const native = platformPackage("@anthropic-ai", "claude-code");
      return pinned(`${native}/claude`, native);
    },
    missing: `the pinned Claude Code (${NOT_INSTALLED})`,
  },
  pi: {
    find: () => locate("node22") && pinned(".bin/pi"),
    missing: `Node 22.19 or later, to run the pinned Pi (${NOT_INSTALLED})`,
  },
  gemini: {
    find: () => pinned("@google/gemini-cli/bundle/gemini.js"),
    missing: `the pinned Gemini CLI (${NOT_INSTALLED})`,
  },
  inspector: {
    find: () =>
      locate("node22") && pinned("@modelcontextprotocol/inspector/clients/launcher/build/index.js"),
    missing: `Node 22.19 or later, to run the pinned MCP Inspector (${NOT_INSTALLED})`,
  },
  node22: {
    find: () => [process.execPath, locate("other-node")].find(isNode22),
    missing: "Node 22.19 or later (run the tests on it, or set AGENT_BRIDGE_TEST_OTHER_NODE)",
  },
  "node:sqlite": {
    find: () => (isBuiltin("node:sqlite") ? process.execPath : undefined),
    missing: "node:sqlite (run the tests on Node 22.13 or later)",
  },
  "other-node": {
    find: () => existing(process.env.AGENT_BRIDGE_TEST_OTHER_NODE),
    missing: "a second Node (set AGENT_BRIDGE_TEST_OTHER_NODE to its program)",
  },
  python: {
    // Asking for the path sees through version managers' shims, which need the user's home.
    find: () => output("python3", "-c", "import sys; print(sys.executable)"),
    missing: "python3 on the PATH",
  },
  bwrap: {
    find: () => {
      const works = output("bwrap", "--unshare-all", "--ro-bind", "/", "/", "echo", "works");
      return works && onPath("bwrap");
    },
    missing: "bubblewrap (bwrap on the PATH, allowed to create namespaces)",
  },
  curl: { find: () => onPath("curl"), missing: "curl on the PATH" },
  gh: { find: () => onPath("gh"), missing: "GitHub's gh on the PATH" },
  "ssh-keygen": { find: () => onPath("ssh-keygen"), missing: "ssh-keygen on the PATH" },
  "systemd-analyze": {
    find: () => onPath("systemd-analyze"),
    missing: "systemd-analyze on the PATH",
  },
  node20: {
    find: () =>
      [process.execPath, locate("other-node")].find(
        (node) => node && output(node, "--version")?.startsWith("v20."),
      ),
    missing: "Node 20 (run the tests on it, or set AGENT_BRIDGE_TEST_OTHER_NODE)",
  },
  openssl: { find: () => onPath("openssl"), missing: "openssl on the PATH" },
  script: {
    find: () =>
      output("script", "--version")?.includes("util-linux") ? onPath("script") : undefined,
    missing: "util-linux's script on the PATH, to give a command a terminal",
  },
  "code-server": {
    find: () => existing(process.env.AGENT_BRIDGE_TEST_CODE_SERVER),
    missing: "code-server (set AGENT_BRIDGE_TEST_CODE_SERVER to where it is installed)",
  },
  chromium: {
    find: () => onPath("chromium") ?? onPath("chromium-browser") ?? onPath("google-chrome"),
    missing: "Chromium on the PATH",
  },
} satisfies Record<string, Program>;

export type Need = keyof typeof programs;

const located = new Map<Need, string | undefined>();
const reported = new Set<string>();

/**
 * For `describe.skipIf(lacks("codex", "claude"))`. Names what is absent in the run's output, or,
 * with AGENT_BRIDGE_SKIP_NOTHING=1, fails the test file.
 */
export function lacks(...needs: Need[]): boolean {
  const absent = needs.filter((need) => !locate(need));
  if (absent.length === 0) return false;

  const file = relative(process.cwd(), expect.getState().testPath ?? "");
  const reason = `${file} needs ${absent.map((need) => programs[need].missing).join(" and ")}`;
  if (process.env.AGENT_BRIDGE_SKIP_NOTHING === "1") {
    throw new Error(`Nothing may be skipped, but ${reason}.`);
  }
  // Not console.warn: reporters may hide the console output of a file that did not fail.
  if (!reported.has(reason)) process.stderr.write(`Skipping tests: ${reason}.\n`);
  reported.add(reason);
  return true;
}

/** The path of something that `lacks` has found. */
export function pathOf(need: Need): string {
  const path = locate(need);
  if (!path) throw new Error(`This test needs ${programs[need].missing}.`);
  return path;
}

export function locate(need: Need): string | undefined {
  if (!located.has(need)) located.set(need, programs[need].find());
  return located.get(need);
}

function existing(path: string | undefined): string | undefined {
  return path && existsSync(path) ? path : undefined;
}

function pinned(file: string, ...alsoNeeded: string[]): string | undefined {
  const complete = alsoNeeded.every((name) => existsSync(join(agentModules, name)));
  return complete ? existing(join(agentModules, file)) : undefined;
}

/** The package that holds this platform's binary, such as @openai/codex-linux-x64. */
function platformPackage(scope: string, name: string): string {
  const prefix = `${name}-${process.platform}-${process.arch}`;
  const folder = existing(join(agentModules, scope));
  const installed = folder && readdirSync(folder).find((entry) => entry.startsWith(prefix));
  return `${scope}/${installed ?? prefix}`;
}

function onPath(command: string): string | undefined {
  return which.sync(command, { nothrow: true }) ?? undefined;
}

function output(command: string, ...args: string[]): string | undefined {
  const run = spawnSync(command, args, { encoding: "utf8" });
  return run.status === 0 ? run.stdout.trim() : undefined;
}

function isNode22(node: string | undefined): boolean {
  const version = node && output(node, "-p", "process.versions.node");
  return !!version && version.localeCompare("22.19", "en", { numeric: true }) >= 0;
}

/**
 * A Node for programs that stand in for the user's own. conda-forge builds Node 22 without its
 * start-up snapshot, so where there is a Node 20 as well, that starts in half the time.
 */
export function quickNode(): string {
  return locate("node20") ?? process.execPath;
}
