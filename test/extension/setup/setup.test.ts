import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { parse } from "yaml";
import { configJsonSchema } from "../../../daemon/config/json-schema";
import { configFileSchema } from "../../../daemon/config/schema";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { resolvePaths } from "../../../daemon/host/paths";
import { withEditorProxy } from "../../../extension/setup/editor-proxy";
import { mcpServer, offerMcpServer } from "../../../extension/setup/mcp-provider";
import { descriptionAt, suggestionsAfter } from "../../../extension/setup/schema-lookup";
import { STARTER_CONFIG } from "../../../extension/setup/starter-config";
import manifest from "../../../package.json";
import { PROJECT_ROOT, testBridge } from "../../support/daemon";
import { connectMcp } from "../../surfaces/mcp/support";

vi.mock("vscode", () => ({
  lm: {},
  workspace: {
    getConfiguration: () => ({
      inspect: (key: string) =>
        key === "proxy" ? { globalValue: "http://mine:3128", workspaceValue: "http://its" } : {},
    }),
  },
  McpStdioServerDefinition: function (
    _label: string,
    command: string,
    args: string[],
    env: object,
  ) {
    return { command, args, env };
  },
}));

it("has a starter configuration that sets nothing, and is valid once uncommented", () => {
  expect(parse(STARTER_CONFIG)).toBeNull();
  const settings = configFileSchema.parse(parse(STARTER_CONFIG.replace(/^# /gm, "")));
  expect(settings.agents?.claude.model).toBe("opus");
});

it.each([
  ["", "agents"],
  ["agents:\n  codex:\n    model: x\nma", "mattermost"],
  ["agents:\n  codex:\n    model: x\n\n# note: this\n    ", "workdir"],
  ["agents:\n  codex:\n    access: r", "read-only"],
  ["agents:\n\tcodex:\n\t\thot_reload: ", "false"],
  ['repositories:\n  "C:/my shop":\n    sandbox: ', "none"],
])("completes %j with %s", (text, expected) => {
  const suggestions = suggestionsAfter(configJsonSchema, text.split("\n"));
  expect(suggestions.map(({ text }) => text)).toContain(expected);
});

it("offers nothing where the user chooses the name, and describes a key", () => {
  expect(suggestionsAfter(configJsonSchema, ["agents:", "  "])).toEqual([]);
  expect(descriptionAt(configJsonSchema, ["sessions:", "  max_idle_sessions: 2"])).toBe(
    "How many idle sessions each agent keeps open. Default: 8.",
  );
});

it("offers no server, and does not fail, in an editor that lacks the API", () => {
  expect(offerMcpServer("cli.js", resolvePaths())).toEqual([]);
});

it("gives the daemon the user's proxy setting, unless the environment has its own", () => {
  expect(withEditorProxy({}).HTTPS_PROXY).toBe("http://mine:3128");
  expect(withEditorProxy({ https_proxy: "http://other" })).toEqual({ https_proxy: "http://other" });
});

it("lets no workspace setting hold a path or a command", () => {
  const { contributes, capabilities, extensionKind } = manifest as any;
  const settings: any[] = Object.values(contributes.configuration?.properties ?? {});
  const free = settings.filter((setting) => setting.type !== "boolean" && !setting.enum);
  expect(free.filter(({ scope }) => scope !== "machine")).toEqual([]);
  expect(capabilities.untrustedWorkspaces.supported).toBe(false);
  expect(extensionKind).toEqual(["workspace"]);
});

it("offers the editor's chat a server that reaches this window's daemon", async () => {
  const bridge = testBridge();
  const { id } = await (await bridge.connect()).call(collaborationMethods.demo, {});
  const { command, args, env } = mcpServer(join(PROJECT_ROOT, "dist/cli.js"), bridge.paths) as any;
  const asInEditor = { command: [command, ...args], env: { AGENT_BRIDGE_STATE: "", ...env } };
  const { call } = await connectMcp(bridge, asInEditor);
  expect((await call("list")).collaborations).toMatchObject([{ id }]);
});
