import { type McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { ErrorCode, McpError, type Resource } from "@modelcontextprotocol/sdk/types.js";
import { connectToDaemon } from "../../client/client";
import { hasResult } from "../../present/run";
import { collaborationMethods } from "../../protocol/collaboration-api";
import { BridgeError } from "../../protocol/errors";
import { excerpt } from "../../present/plain-text";
import { readyDaemon } from "../../host/state-folder";
import type { DaemonAccess } from "./daemon-access";
import { readDraft, readResult, uriOf } from "./documents";
import { approvalOf } from "./standing";
import { DATA_NOTICE } from "./tools/tool";

const mimeType = "text/markdown";
const RESOURCE_NOT_FOUND = -32002;

type Document = Awaited<ReturnType<typeof readResult | typeof readDraft>>;

export function addResources(mcp: McpServer, daemon: DaemonAccess): void {
  function add(
    path: string,
    description: string,
    read: (id: string, version: unknown) => Promise<Document>,
    list?: () => Promise<{ resources: Resource[] }>,
  ): void {
    const template = new ResourceTemplate(uriOf("{id}", path), { list });
    const about = { description: `${description} ${DATA_NOTICE}`, mimeType };
    mcp.registerResource(path, template, about, async ({ href }, { id, version }) => {
      const { approved, outcome, content } = await read(String(id), version).catch(asMcpError);
      const text = approved ? content : `> ${outcome}\n\n${content}`;
      return { contents: [{ uri: href, mimeType, text }] };
    });
  }

  add(
    "result",
    "A collaboration's result. One that is not approved begins by saying so.",
    (id) => readResult(daemon, id),
    async () => ({ resources: await recentResults(daemon) }),
  );
  add("draft", "Its latest draft.", (id) => readDraft(daemon, id, undefined));
  add("draft/{version}", "One version of its draft.", (id, version) =>
    readDraft(daemon, id, Number(version)),
  );
}

/** Clients ask for this whenever they open, which is no reason to start the daemon. */
async function recentResults({ paths }: DaemonAccess): Promise<Resource[]> {
  if (!readyDaemon(paths)) return [];
  const client = await connectToDaemon(paths);
  const page = await client.call(collaborationMethods.list, {}).finally(() => client.close());
  return page.collaborations.filter(hasResult).map((run) => ({
    uri: uriOf(run.id, "result"),
    name: `${run.id}/result`,
    title: excerpt(run.goal, 80),
    description: approvalOf(run).outcome,
  }));
}

function asMcpError(error: unknown): never {
  if (!(error instanceof BridgeError)) throw error;
  if (error.code === "not_found") throw new McpError(RESOURCE_NOT_FOUND, error.message);
  throw error.code === "invalid_input"
    ? new McpError(ErrorCode.InvalidParams, error.message)
    : error;
}
