import type { ToolResult, ToolSpec } from "../../protocol/turn";
import { failedCall } from "../harness/adapter";
import type { ControlRequestOf } from "./wire";

export const TOOL_SERVER = "bridge";

/** The most that Claude Code allows. Past its limit, the model gets a preview and a file's path. */
const WHOLE_RESULTS = { "anthropic/maxResultSizeChars": 500_000 };
const METHOD_NOT_FOUND = -32601;

/** The session's tools as an MCP server, which Claude Code reaches over its control channel. */
export async function answerMcp(
  { id, method, params }: ControlRequestOf<"mcp_message">["message"],
  tools: ToolSpec[],
  callTool: (name: string, args: unknown) => Promise<ToolResult>,
): Promise<object> {
  const reply = (result: object) => ({ jsonrpc: "2.0", id: id ?? 0, result });
  if (id === undefined || method === "ping") return reply({});

  switch (method) {
    case "initialize":
      return reply({
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: TOOL_SERVER, version: "1" },
      });
    case "tools/list":
      return reply({ tools: tools.map((tool) => ({ ...tool, _meta: WHOLE_RESULTS })) });
    case "tools/call": {
      const call = callTool(String(params.name), params.arguments);
      const { text, isError } = await call.catch(failedCall);
      return reply({ content: [{ type: "text", text }], isError });
    }
    default:
      return { jsonrpc: "2.0", id, error: { code: METHOD_NOT_FOUND, message: "No such method." } };
  }
}
