import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished } from "vitest";
import { eventually, type TestBridge } from "../../support/daemon";

/** Starts a session's MCP server as its agent would. */
export async function openServer({ command, args, env }: any, changes = {}): Promise<Client> {
  const variables = Object.fromEntries(env.map(({ name, value }: any) => [name, value]));
  const client = new Client({ name: "puppet", version: "1" });
  onTestFinished(() => client.close());
  await client.connect(
    new StdioClientTransport({ command, args, env: { ...variables, ...changes } }),
  );
  await client.listTools();
  return client;
}

/** Configures ACP agents of these names. The result waits for the next turn of the run with a goal. */
export function addPuppets(bridge: TestBridge, ...names: string[]) {
  const folderOf = (name: string) => join(bridge.home, name);
  const sections = names.map((name) => {
    mkdirSync(folderOf(name));
    const args = [resolve("test/surfaces/mcp/puppet-agent.mjs"), folderOf(name)];
    return [name, { runtime: "acp", command: process.execPath, args }];
  });
  bridge.writeConfig({ agents: Object.fromEntries(sections) });

  // By session. Only its first prompt is sure to hold the goal.
  const goals = new Map<string, string>();
  const clients = new Map<string, Client>();
  return async function nextTurn(goal: string) {
    const { file, server, prompt } = await eventually(() => {
      const waiting = names
        .flatMap((name) => readdirSync(folderOf(name)).map((entry) => join(folderOf(name), entry)))
        .filter((path) => path.endsWith(".json"))
        .map((path) => ({ file: path, ...JSON.parse(readFileSync(path, "utf8")) }))
        .find((turn) => (goals.get(turn.file) ?? turn.prompt).includes(goal));
      expect(waiting).toBeDefined();
      return waiting;
    });
    goals.set(file, goal);
    const client = clients.get(file) ?? (await openServer(server));
    clients.set(file, client);

    const attempt = async (name: string, args: any = {}): Promise<any> =>
      (await client.callTool({ name, arguments: args })).structuredContent;
    async function call(name: string, args?: unknown): Promise<string> {
      const { text, isError } = await attempt(name, args);
      expect(isError, text).toBe(false);
      return text;
    }
    return { prompt: prompt as string, server, client, attempt, call, end: () => rmSync(file) };
  };
}
