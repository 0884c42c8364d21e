import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished } from "vitest";
import type { TestBridge } from "../../support/daemon";
import { CLI } from "../../support/terminal";

export const MCP_COMMAND = [...CLI, "mcp"];

interface Options {
  cwd?: string;
  env?: Record<string, string>;
  roots?: string[];
  command?: string[];
  clientName?: string;
}

/** The SDK's client on `agent-bridge mcp`. It checks each result against the tool's schema. */
export async function connectMcp(bridge: TestBridge, options: Options = {}) {
  const { cwd = bridge.home, env, roots, command: [command, ...args] = MCP_COMMAND } = options;
  const capabilities = roots ? { roots: {} } : {};
  const client = new Client({ name: options.clientName ?? "test", version: "1" }, { capabilities });
  if (roots) {
    const named = roots.map((root) => ({ uri: pathToFileURL(root).href }));
    client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: named }));
  }
  const transport = new StdioClientTransport({
    command,
    args,
    cwd,
    env: { ...bridge.env, ...env },
  });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();

  const fullName = (name: string) => (name.startsWith("second_") ? name : `collaboration_${name}`);
  const attempt = (name: string, args: object, request?: RequestOptions): Promise<any> =>
    client.callTool({ name: fullName(name), arguments: { ...args } }, undefined, request);

  async function call(name: string, args: object = {}, request?: RequestOptions) {
    const { isError, content, structuredContent } = await attempt(name, args, request);
    expect(isError, content[0].text).toBeFalsy();
    expect(JSON.parse(content[0].text)).toEqual(structuredContent);
    return structuredContent;
  }

  async function refusal(name: string, args: object = {}, request?: RequestOptions) {
    const { isError, content } = await attempt(name, args, request);
    expect(isError).toBe(true);
    return content[0].text;
  }

  /** Waits as a model is told to. */
  async function untilStopped(id: string) {
    for (;;) {
      const run = await call("wait", { id });
      if (run.status !== "running") return run;
    }
  }

  const read = async (uri: string) =>
    ((await client.readResource({ uri })).contents[0] as any).text;
  return { client, tools, call, refusal, untilStopped, read };
}
