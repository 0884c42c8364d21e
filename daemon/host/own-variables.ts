import { basename, join } from "node:path";
import { agentFolders, claudeStateFile } from "./agent-folders";
import type { Environment } from "./paths";
import { readOptional } from "./read";

interface Agent {
  name: string;
  runtime: string;
  command: string;
  provider?: string;
  model?: string;
}

const ANTHROPIC = ["ANTHROPIC_", "CLAUDE_"];
const OPENAI = ["OPENAI_", "CODEX_"];
const GOOGLE = ["GEMINI_", "GOOGLE_"];

/** By a word in a program's or provider's name. Any other word is its own prefix, as in GROQ_. */
const PREFIXES: Record<string, string[]> = {
  ...{ claude: ANTHROPIC, codex: OPENAI, gemini: GOOGLE, google: GOOGLE },
  ...{ bedrock: ["AWS_"], huggingface: ["HF_"], vercel: ["AI_GATEWAY_"] },
  ...{ copilot: ["COPILOT_", "GH_", "GITHUB_"], moonshotai: ["MOONSHOT_"] },
};

/** Tells the variables that an agent's program needs from those that merely lie around. */
export async function ownVariables(
  agent: Agent,
  env: Environment,
  home: string,
): Promise<(name: string) => boolean> {
  const files = settingsFiles(agent, env, home);
  const texts = await Promise.all(files.map(readOptional));
  const settings = texts.join("\n").replace(/^\s*#.*$/gm, "");
  // As in `env_key = "NAME"`, `"$NAME"` and `${NAME}`.
  const named = new Set(settings.match(/(?<=["'$]|\$\{)[A-Za-z_]\w*(?=["'}:\s])/g));

  const provider = providerOf(agent, env, settings);
  const prefixes = [programOf(agent), provider ?? ""].flatMap(prefixesOf);
  return (name) =>
    named.has(name) || prefixes.some((prefix) => name.toUpperCase().startsWith(prefix));
}

function programOf({ runtime, name, command }: Agent): string {
  if (runtime !== "acp" && runtime !== "worker") return runtime;
  // The command may be only a launcher, whose variables are not the agent's.
  const known = wordsOf(basename(command)).filter((word) => Object.hasOwn(PREFIXES, word));
  return [name, ...known].join(" ");
}

function providerOf(agent: Agent, env: Environment, settings: string): string | undefined {
  if (agent.provider) return agent.provider;
  if (agent.runtime === "pi") {
    const ofModel = /^([^/]+)\//.exec(agent.model ?? "")?.[1];
    return ofModel ?? /"defaultProvider"\s*:\s*"([^"]+)"/.exec(settings)?.[1];
  }
  const onBedrock = /"CLAUDE_CODE_USE_BEDROCK"|model_provider\s*=\s*["']amazon-bedrock/;
  const isSwitchedOn = agent.runtime === "claude" && env.CLAUDE_CODE_USE_BEDROCK;
  return isSwitchedOn || onBedrock.test(settings) ? "bedrock" : undefined;
}

function prefixesOf(name: string): string[] {
  const words = wordsOf(name);
  const known = words.flatMap(
    (word) => (Object.hasOwn(PREFIXES, word) ? PREFIXES[word] : []) ?? [],
  );
  return [...known, ...words.slice(0, 1).map((word) => `${word.toUpperCase()}_`)];
}

function wordsOf(name: string): string[] {
  return name.toLowerCase().match(/[a-z0-9]+/g) ?? [];
}

/** Where the program's own settings name the variables of a custom provider or an MCP server. */
function settingsFiles({ runtime }: Agent, env: Environment, home: string): string[] {
  const { codex, claude, pi } = agentFolders(env, home);
  if (runtime === "codex") return [join(codex, "config.toml")];
  if (runtime === "claude") return [join(claude, "settings.json"), claudeStateFile(env, home)];
  if (runtime !== "pi") return [];
  return ["settings", "models", "auth", "mcp"].map((name) => join(pi, `${name}.json`));
}
