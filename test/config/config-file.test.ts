import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ConfigFile } from "../../daemon/config/config-file";
import { applyEnvFile } from "../../daemon/config/env-file";
import { searchPath } from "../../daemon/config/search-path";
import { setting } from "./setting";

const CLEAN = `# Mine
agents:
  claude:
    model: opus
    args:
      - --verbose
sessions:
  idle_timeout_ms: 5000
`;

test.each([
  ["clean", CLEAN],
  ["with a byte order mark", `\uFEFF${CLEAN.replace("# Mine\n", "")}`],
  ["with CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["with CR", CLEAN.replaceAll("\n", "\r")],
  ["indented with tabs", CLEAN.replaceAll("  ", "\t")],
  ["with trailing spaces and no last newline", CLEAN.replaceAll("\n", "  \n").trimEnd()],
  ["copied from a web page", CLEAN.replaceAll(" ", "\u00A0")],
  ["with a number in quotes", CLEAN.replace("5000", '"5000"')],
  ["with two kinds of line end", CLEAN.replace("\n", "\r\n")],
  ["with a comment after a value", CLEAN.replace("opus", "opus # the large one")],
  ["with a document marker", `---\n${CLEAN}`],
])("a file that is %s reads the same", (_form, text) => {
  expect(setting(text).load()).toMatchObject({
    agents: [{ name: "claude", runtime: "claude", model: "opus", args: ["--verbose"] }],
    sessions: { idle_timeout_ms: 5000, agent_timeout_ms: 1_200_000 },
  });
});

test("a switch reads in any letter case, and a command with no-break spaces as words", () => {
  const text =
    "agents: { pi: { hot_reload: FALSE } }\nrepositories: { /a: { test: npm\u00A0test } }";
  const { agents, repositories } = setting(text).load();
  expect([agents[0].hot_reload, repositories["/a"].test]).toEqual([false, "npm test"]);
});

test.each([undefined, "", "# later\n", "agents:\nsessions:\n", "agents: {}"])(
  "with the config %j, the agents on the PATH are used",
  (text) => {
    const { env, install, load } = setting(text);
    env.PATH = [install("a", "pi"), install("b", "codex")].join(":");
    expect(load().agents.map(({ name, command }) => [name, command])).toEqual([
      ["codex", "codex"],
      ["pi", "pi"],
    ]);
  },
);

test("with a bare PATH, the usual install folders are searched, the newest Node's first", () => {
  const { home, install } = setting();
  const folders = [".local/bin", ".nvm/versions/node/v22.1.0/bin", ".nvm/versions/node/v9.0.0/bin"];
  const installed = folders.map((folder) => install(folder, "codex"));
  const path = searchPath({ PATH: "/bare::." }, home).split(":");
  expect(path.slice(0, 4)).toEqual(["/bare", ...installed]);
});

test("an agent outside the PATH is found in the extra folders", () => {
  const { env, install, load } = setting();
  expect(load().agents).toEqual([]);
  env.AGENT_BRIDGE_EXTRA_PATH = install("extra", "claude");
  expect(load().agents).toMatchObject([{ name: "claude" }]);
});

test("empty sections and values take the defaults, with a workspace for each agent", () => {
  const { home, load } = setting("agents:\n  codex:\n  pi:\n    model:\n    access:\n    args:\n");
  const workspaces = join(home, ".local/share/agent-bridge/workspaces");
  expect(load().agents).toMatchObject([
    { name: "codex", command: "codex", access: "ask", workdir: join(workspaces, "codex") },
    { name: "pi", access: "ask", args: [], workdir: join(workspaces, "pi") },
  ]);
  expect(load().agents[1].model).toBeUndefined();
});

test("values that YAML would take for another type are read as typed", () => {
  const { home, load } = setting(`agents:
  codex: { model: 5.10, args: [--port, 0080], env: { DEBUG: true }, hot_reload: off, workdir: ~ }`);
  expect(load().agents[0]).toMatchObject({
    model: "5.10",
    args: ["--port", "0080"],
    env: { DEBUG: "true" },
    hot_reload: false,
    workdir: home,
  });
});

test("paths start at the home folder or at the config's", () => {
  const { home, configDir, load } = setting(`agents:
  mine: { runtime: worker, command: ./run, workdir: ~/my code, roots: [/srv], watch: [w.py] }`);
  expect(load().agents[0]).toMatchObject({
    command: join(configDir, "run"),
    workdir: join(home, "my code"),
    roots: ["/srv"],
    watch: [join(configDir, "w.py")],
  });
});

test("variables override the file", () => {
  const text = "agents:\n  my-pi: { runtime: pi, workdir: /file }\n  codex: { workdir: /file }";
  const { home, env, load } = setting(text, { MY_PI_WORKDIR: "~/w", MY_PI_WORKER_HOT_RELOAD: "0" });
  expect(load().agents).toMatchObject([
    { command: "pi", workdir: join(home, "w"), hot_reload: false },
    { workdir: "/file", hot_reload: true },
  ]);
  env.CODEX_WORKER_HOT_RELOAD = "maybe";
  expect(load).toThrow("CODEX_WORKER_HOT_RELOAD must be 1 or 0");
});

test("a reload that fails keeps the last good configuration", () => {
  const { paths, env } = setting(CLEAN);
  const config = new ConfigFile(paths, env);
  writeFileSync(paths.configFile, "agents: [");
  expect(() => config.reload()).toThrow("invalid YAML");
  expect(config.current().agents[0].model).toBe("opus");

  writeFileSync(paths.configFile, CLEAN.replace("opus", "haiku"));
  config.reload();
  expect(config.current().agents[0].model).toBe("haiku");
});

test("the .env wins over the starter's variables, and its PATH reads as in a shell", () => {
  const { home, paths, env } = setting(undefined, { PATH: "/usr/bin", TOKEN: "inherited" });
  const lines = ["\uFEFFexport TOKEN='a$b#c' # mine", "PATH=~/bin:$HOME/x:$PATH", ""];
  writeFileSync(paths.envFile, lines.join("\r\n"));
  expect(Object.values(applyEnvFile(paths, env))).toEqual(["a$b#c"]);
  expect(env).toMatchObject({ TOKEN: "a$b#c", PATH: `${home}/bin:${home}/x:/usr/bin` });
});

test("the build emits a JSON Schema that allows an empty section and no unknown key", () => {
  const schema = JSON.parse(readFileSync("dist/config.schema.json", "utf8"));
  expect(schema.required).toBeUndefined();
  expect(schema.properties.agents.additionalProperties).toMatchObject({
    type: ["object", "null"],
    additionalProperties: false,
    properties: { access: { enum: ["read-only", "ask", "write", "full"], default: "ask" } },
  });
});

test("the manual names every key, and its first example is valid", () => {
  const manual = readFileSync("docs/reference/config.md", "utf8");
  const keys: string[] = [];
  JSON.parse(readFileSync("dist/config.schema.json", "utf8"), (key, value) => {
    if (key === "properties") keys.push(...Object.keys(value));
    return value;
  });
  expect(keys.filter((key) => !manual.includes(key))).toEqual([]);
  expect(setting(/```yaml\n([^]*?)```/.exec(manual)![1]).load().agents).not.toEqual([]);
});

test.each([
  ["a misspelt key", "  notfiy: ada\n  allowed_users: [ada]"],
  ["an open bracket", "  allowed_users: [ada # and no longer bob"],
  ["a wrong indent", " allowed_users:\n      - ada\n   #  - bob"],
])("a user who is removed loses access although the file has %s", (_typo, lines) => {
  const start = "mattermost:\n  url: https://chat.example.com\n";
  const { paths, env } = setting(`${start}  allowed_users: [ada, bob]`);
  const config = new ConfigFile(paths, env);
  writeFileSync(paths.configFile, start + lines);
  expect(() => config.reload()).toThrow(paths.configFile);
  expect(config.current().mattermost?.allowed_users).toEqual(["ada"]);
});

test("an agent that came only with an editor extension or a desktop app is found", () => {
  const { paths, install } = setting();
  const system = process.platform === "darwin" ? "macos" : "linux";
  const target = `${system}-${process.arch === "arm64" ? "aarch64" : "x86_64"}`;
  install(`.vscode/extensions/openai.chatgpt-26.9.0/bin/${target}`, "codex");
  const codex = install(`.cursor/extensions/openai.chatgpt-26.10.0/bin/${target}`, "codex");
  const app = "Library/Application Support/Claude/claude-code/2.1.358/1f/claude.app/Contents/MacOS";
  const inApp = install(app, "claude");
  const found = () =>
    searchPath({}, paths.home)
      .split(":")
      .filter((folder) => folder.startsWith(paths.home));
  expect(found()).toEqual([codex, inApp]);

  const extension = ".vscode-server/extensions/anthropic.claude-code-2.1.358-linux-x64";
  const inExtension = install(`${extension}/resources/native-binary`, "claude");
  expect(found()).toEqual([codex, inExtension]);
});
