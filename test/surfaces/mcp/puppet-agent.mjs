// An ACP agent whose turns a test plays. For each prompt it leaves a file in the given folder, with
// the session's MCP server in it, and ends the turn once the test has removed that file.
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";

const file = join(process.argv[2], `${process.pid}.json`);
let server;
let isCancelled;

async function prompted({ prompt }) {
  isCancelled = false;
  writeFileSync(`${file}.part`, JSON.stringify({ server, prompt: prompt.at(-1).text }));
  renameSync(`${file}.part`, file);
  while (existsSync(file) && !isCancelled) await delay(10);
  return { stopReason: isCancelled ? "cancelled" : "end_turn" };
}

async function answer(method, params) {
  if (method === "initialize") return { protocolVersion: 1, agentCapabilities: {} };
  if (method === "session/prompt") return prompted(params);
  [server] = params.mcpServers;
  return { sessionId: String(process.pid) };
}

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "session/cancel") isCancelled = true;
  else console.log(JSON.stringify({ jsonrpc: "2.0", id, result: await answer(method, params) }));
});
