import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { locate, type Need } from "./needs";

/** Codex offers a classic model its tools directly; a code-mode model calls them from scripts. */
export const CODEX_MODELS = { classic: "gpt-5.5", codeMode: "gpt-6.3-astra" };
export const DUMMY_KEY = "dummy-key-for-the-scripted-model";

const AGENTS_CACHE = fileURLToPath(
  new URL("./agent-programs/node_modules/.cache", import.meta.url),
);

export interface RealAgentOptions {
  /** An empty folder that stands in for the user's home. */
  home: string;
  modelUrl: string;
  codexModel?: string;
  /** How often the programs repeat a failed request. The default is once. */
  retries?: number;
}

export interface RealAgents {
  /** The whole environment: pass nothing else along with it. */
  env: Record<string, string>;
  /** First on that PATH. It holds the pinned programs that are installed, and `node`. */
  bin: string;
}

/** Each entry writes its program's settings, and returns the variables that it needs. */
const setups: Partial<Record<Need, (options: RealAgentOptions) => Record<string, string>>> = {
  codex({ home, modelUrl, codexModel = CODEX_MODELS.classic, retries = 1 }) {
    const config = `model = "${codexModel}"
model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
apps = false

[model_providers.scripted]
name = "scripted"
base_url = "${modelUrl}/v1"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = ${retries}
`;
    writeSettings(join(home, ".codex", "config.toml"), config);
    return { SCRIPTED_KEY: DUMMY_KEY };
  },

  claude({ home, modelUrl, retries = 1 }) {
    // Without this, WebFetch asks Anthropic about each host before it fetches.
    const settings = { skipWebFetchPreflight: true };
    writeSettings(join(home, ".claude", "settings.json"), JSON.stringify(settings));
    return {
      ANTHROPIC_BASE_URL: modelUrl,
      ANTHROPIC_API_KEY: DUMMY_KEY,
      CLAUDE_CONFIG_DIR: join(home, ".claude"),
      CLAUDE_CODE_MAX_RETRIES: String(retries),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_AUTOUPDATER: "1",
    };
  },

  pi({ home, modelUrl, retries = 1 }) {
    const model = (id: string, input: string[]) => ({
      id,
      input,
      reasoning: true,
      contextWindow: 1_000_000,
      cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 },
      // With these, a request shows its effort and its session.
      compat: { forceAdaptiveThinking: true, sendSessionAffinityHeaders: true },
    });
    const seeing = ["text", "image"];
    const providers = {
      scripted: {
        baseUrl: modelUrl,
        api: "anthropic-messages",
        apiKey: "$SCRIPTED_KEY",
        models: [model("first", seeing), model("second", seeing), model("blind", ["text"])],
      },
      // Pi finds the other programs' keys too, and must not take them anywhere else.
      anthropic: { baseUrl: modelUrl },
      google: { baseUrl: modelUrl },
    };
    const settings = {
      defaultProvider: "scripted",
      defaultModel: "first",
      retry: { maxRetries: retries, baseDelayMs: 20 },
    };
    writeSettings(join(home, ".pi", "agent", "models.json"), JSON.stringify({ providers }));
    writeSettings(join(home, ".pi", "agent", "settings.json"), JSON.stringify(settings));
    return {
      SCRIPTED_KEY: DUMMY_KEY,
      PI_OFFLINE: "1",
      PI_TELEMETRY: "0",
      PI_SKIP_VERSION_CHECK: "1",
    };
  },

  gemini({ home, modelUrl }) {
    const settings = {
      model: { name: "gemini-2.5-flash" },
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      // It would wait five seconds before it repeated a refused request.
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
      tools: { useRipgrep: false },
    };
    writeSettings(join(home, ".gemini", "settings.json"), JSON.stringify(settings));
    return {
      GOOGLE_GEMINI_BASE_URL: modelUrl,
      GEMINI_API_KEY: DUMMY_KEY,
      GEMINI_CLI_NO_RELAUNCH: "true",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    };
  },

  python: ({ modelUrl }) => ({ SCRIPTED_MODEL_URL: modelUrl }),
};

/** Builds, from nothing, a place where the real agent programs talk to the scripted model only. */
export function setUpRealAgents(options: RealAgentOptions): RealAgents {
  const bin = join(options.home, "bin");
  const env = { HOME: options.home, PATH: [bin, "/usr/bin", "/bin"].join(delimiter) };
  link(process.execPath, join(bin, "node"));
  for (const [name, setUp] of Object.entries(setups)) {
    const program = locate(name as Need);
    if (!program) continue;
    if (name === "pi" || name === "gemini") wrap(program, join(bin, name));
    else link(program, join(bin, name));
    Object.assign(env, setUp(options));
  }
  return { env, bin };
}

/** Pi needs Node 22, whichever runs the tests. Its compile cache also makes both start faster. */
function wrap(script: string, path: string): void {
  const node = locate("node22") ?? process.execPath;
  const launcher = `#!/bin/sh\nNODE_COMPILE_CACHE='${AGENTS_CACHE}' exec '${node}' '${script}' "$@"\n`;
  writeFileSync(path, launcher, { mode: 0o755 });
}

function link(target: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  symlinkSync(target, path);
}

function writeSettings(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}
