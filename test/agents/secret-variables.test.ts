import { expect, test } from "vitest";
import { withoutOthersSecrets } from "../../daemon/agents/secret-variables";
import { type AgentConfig, agentSectionSchema } from "../../daemon/config/schema";
import { resolvePaths } from "../../daemon/host/paths";
import { writeFiles } from "../support/git-repository";
import { scratchFolder } from "../support/scratch";

const KEYS = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "GROQ_API_KEY"];
const OTHERS = ["AWS_SECRET_ACCESS_KEY", "NPM_TOKEN", "DB_PASS", "MINE", "STRIPEKEY", "SHOP_CREDS"];
const HARMLESS = {
  HTTPS_PROXY: "http://ada:dummy-password@proxy.example.invalid",
  MAX_THINKING_TOKENS: "8000",
  SSH_AUTH_SOCK: "/dev/null",
  LANGUAGE: "en_GB.UTF-8",
};

test.for<[string, Partial<AgentConfig>, Record<string, string>, string[]]>([
  ["claude", {}, {}, ["ANTHROPIC_API_KEY"]],
  ["claude", { pass_env: ["NPM_TOKEN"] }, {}, ["ANTHROPIC_API_KEY", "NPM_TOKEN"]],
  [
    "claude",
    {},
    { ".claude/settings.json": '{"env":{"CLAUDE_CODE_USE_BEDROCK":"1"}}' },
    ["ANTHROPIC_API_KEY", "AWS_SECRET_ACCESS_KEY"],
  ],
  [
    "codex",
    {},
    { ".codex/config.toml": 'env_key = "MINE"\n# env_key = "DB_PASS"' },
    ["OPENAI_API_KEY", "MINE"],
  ],
  ["pi", { provider: "google", model: "flash" }, {}, ["GEMINI_API_KEY"]],
  // Its worker narrows these to the provider that Pi chooses.
  ["pi", {}, {}, KEYS],
  ["pi", { model: "amazon-bedrock/opus" }, {}, [...KEYS, "AWS_SECRET_ACCESS_KEY"]],
  ["gemini", { runtime: "acp", command: "npm" }, {}, ["GEMINI_API_KEY"]],
])("%s with %j and %j gets %j", async ([name, section, files, expected]) => {
  const home = scratchFolder();
  writeFiles(home, files);
  const agent = { ...agentSectionSchema.parse({}), name, runtime: name, command: name, ...section };
  const secrets = Object.fromEntries([...KEYS, ...OTHERS].map((key) => [key, "dummy-value"]));
  const addresses = {
    DATABASE_URL: "postgres://ada:dummy@localhost/shop",
    PIP_INDEX_URL: "https://dummy@packages.example.invalid/simple",
  };
  const offered = { ...secrets, ...addresses, ...HARMLESS };
  const context = { paths: resolvePaths({ HOME: home }), envFileNames: ["MINE", "HTTPS_PROXY"] };

  const { env } = await withoutOthersSecrets(agent as AgentConfig, offered, context);
  expect(Object.keys(env)).toEqual([...expected, ...Object.keys(HARMLESS)]);
});
