import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { locate, type Need } from "./needs";

/** Codex offers a classic model its tools directly; a code-mode model calls them from scripts. */
export const CODEX_MODELS = { classic: "gpt-5.5", codeMode: "gpt-6.3-astra" };
export const DUMMY_KEY = "dummy-key-for-the-scripted-model";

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
};

/** Builds, from nothing, a place where the real agent programs talk to the scripted model only. */
export function setUpRealAgents(options: RealAgentOptions): RealAgents {
  const bin = join(options.home, "bin");
  const env = { HOME: options.home, PATH: [bin, "/usr/bin", "/bin"].join(delimiter) };
  link(process.execPath, join(bin, "node"));
  for (const [name, setUp] of Object.entries(setups)) {
    const program = locate(name as Need);
    if (!program) continue;
    link(program, join(bin, name));
    Object.assign(env, setUp(options));
  }
  return { env, bin };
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
