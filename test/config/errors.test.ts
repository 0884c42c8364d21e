import { mkdirSync } from "node:fs";
import { expect, test } from "vitest";
import { setting } from "./setting";

function errorFor(content: string | Buffer): string {
  const { load, configDir } = setting(content);
  try {
    load();
  } catch (error: any) {
    expect(error.code).toBe("bad_config");
    return error.message.replaceAll(`${configDir}/`, "");
  }
  throw new Error("The config was accepted.");
}

const codex = (line: string) => `agents:\n  codex:\n    ${line}\n`;

test.each([
  [codex("modle: x"), ':3: agents.codex.modle: unknown key. Did you mean "model"?'],
  [codex("hotReload: no"), ':3: agents.codex.hotReload: unknown key. Did you mean "hot_reload"?'],
  [codex("colour: red"), ":3: agents.codex.colour: unknown key. Use one of: runtime, command,"],
  ["\nagent:\n  codex:\n", ':2: agent: unknown key. Did you mean "agents"?'],
  [codex("access: readonly"), ':3: agents.codex.access: unknown value. Did you mean "read-only"?'],
  [codex("Model: x"), ':3: agents.codex.Model: unknown key. Did you mean "model"?'],
  [codex("access: WRITE"), ':3: agents.codex.access: unknown value. Did you mean "write"?'],
  [
    "agents:\n  Codex:\n",
    ':2: agents.Codex: needs a "runtime", because its name is not one. Did you mean "codex"?',
  ],
  [codex("model: “gpt”"), ":3: invalid YAML: this value is in curly quotes"],
  ["```yaml\nagents:\n```\n", ":1: invalid YAML: Remove the lines of ```"],
  [codex("args: --yes"), ":3: agents.codex.args: must be a list"],
  [codex("args:\n      - a\n      - b: c"), ":5: agents.codex.args.1: must be text"],
  [codex("hot_reload: often"), ":3: agents.codex.hot_reload: must be true or false"],
  [codex('command: ""'), ":3: agents.codex.command: must not be empty"],
  [codex("model:opus"), ':2: agents.codex: must be a section of "key: value" lines'],
  [
    "agents:\n  cluade:\n",
    ':2: agents.cluade: needs a "runtime", because its name is not one. Did you mean "claude"?',
  ],
  ["agents:\n  gemini: { runtime: acp }", ':2: agents.gemini: needs a "command"'],
  ["agents:\n  ../up: { runtime: pi }", ":2: agents.../up: a name is a letter"],
  ["sessions:\r\n  idle_timeout_ms: 5 min", ":2: sessions.idle_timeout_ms: must be a number"],
  ["sessions:\n  idle_timeout_ms: 0", ":2: sessions.idle_timeout_ms: Too small"],
  ["agents:\n  pi:\n  pi:\n", ':3: invalid YAML: "pi" is there twice'],
  ["agents:\n  pi:\n\tmodel: x\n", ":3: invalid YAML: Tabs are not allowed as indentation"],
  ["agents:\n---\nsessions:\n", ':2: invalid YAML: Remove this "---"'],
  ["- codex\n", ":1: must be a section"],
])("%j is refused with its line and key", (text, message) => {
  expect(errorFor(text)).toContain(`config.yaml${message}`);
});

test("all mistakes are listed in file order, up to a limit", () => {
  const keys = Array.from({ length: 14 }, (_, index) => `key${index}: 1\n`).join("");
  const lines = errorFor(keys + codex("modle: x")).split("\n");
  expect(lines[0]).toContain("config.yaml:1: key0");
  expect(lines.slice(9)).toEqual([expect.stringContaining("config.yaml:10: key9"), "And 5 more."]);
});

test("an error does not repeat a value, which could be a secret", () => {
  expect(errorFor(codex("env: KEY=hunter2"))).not.toContain("hunter2");
  expect(errorFor(codex('env: { KEY: "hunter2 }'))).not.toContain("hunter2");
});

test("files that are too large, too deep, explosive or not UTF-8 are refused", () => {
  expect(errorFor("#".repeat(200_000))).toContain("limit of 128 KiB");
  expect(errorFor(`agents: ${"[".repeat(10_000)}`)).toContain("invalid YAML");
  const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
  expect(errorFor(["a0: &a0 x", ...levels].join("\n"))).toContain("alias");
  expect(errorFor(Buffer.from(codex("workdir: /café"), "latin1"))).toContain("encoding UTF-8");
});

test("a folder in the file's place is named as such", () => {
  const { paths, load } = setting();
  mkdirSync(paths.configFile);
  expect(load).toThrow("not a regular file");
});
