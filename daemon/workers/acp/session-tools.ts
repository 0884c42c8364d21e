import type { Socket } from "node:net";
import type * as acp from "@agentclientprotocol/sdk";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { type ToolResult, toolResultSchema, type ToolSpec } from "../../protocol/turn";
import { VERSION } from "../../protocol/version";
import { failedCall, type TurnContext } from "../harness/adapter";
import type { Grant, ToolSocket } from "./tool-socket";

const SERVER = "bridge";
/** Such as mcp__bridge__draft_read, or bridge/draft_read. */
const QUALIFIED_NAME = new RegExp(`^(?:mcp_+)?${SERVER}[_.:/]+(\\w+)$`);

const NO_TURN: ToolResult = { text: "No turn is running, so nothing was done.", isError: true };

const { $schema, ...outputSchema } = z.toJSONSchema(toolResultSchema);

const geminiMetaSchema = z.object({
  "gemini-cli": z.object({ mcp: z.object({ server_name: z.string(), tool_name: z.string() }) }),
});

/** One session's tools as an MCP server. A call acts as the turn that is running, or not at all. */
export class SessionTools {
  turn: Pick<TurnContext, "callTool"> | undefined;
  /** Whether the agent has asked what the tools are. */
  wereListed = false;
  private grant: Grant | undefined;

  constructor(private readonly specs: ToolSpec[]) {}

  /** The servers to open the session with. */
  async offer(socket: ToolSocket): Promise<acp.McpServer[]> {
    if (this.specs.length === 0) return [];
    this.grant = await socket.grant((connection) => void this.serve(connection));
    return [{ name: SERVER, ...this.grant.launch }];
  }

  withdraw(): void {
    this.grant?.revoke();
  }

  /** Whether a request for permission is about one of these. ACP has no agreed way to say so. */
  includes(call: acp.ToolCallUpdate): boolean {
    if (call.kind && call.kind !== "other") return false;
    // Gemini CLI's titles can be a model's own words.
    const told = geminiMetaSchema.safeParse(call._meta).data?.["gemini-cli"].mcp;
    const qualified = told ? `${told.server_name}/${told.tool_name}` : (call.name ?? call.title);
    const name = QUALIFIED_NAME.exec(qualified ?? "")?.[1];
    return this.specs.some((spec) => spec.name === name);
  }

  private async serve(socket: Socket): Promise<void> {
    const identity = { name: SERVER, version: VERSION };
    const { server } = new McpServer(identity);
    server.registerCapabilities({ tools: {} });
    server.setRequestHandler(ListToolsRequestSchema, () => {
      this.wereListed = true;
      return { tools: this.specs.map((spec) => ({ ...spec, outputSchema })) };
    });
    server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
      const result = await this.call(params.name, params.arguments);
      const { text, isError } = result;
      return { content: [{ type: "text", text }], structuredContent: result, isError };
    });
    server.onclose = () => socket.destroy();
    await server.connect(new StdioServerTransport(socket, socket));
    socket.resume();
  }

  private async call(name: string, args: unknown): Promise<ToolResult> {
    try {
      return (await this.turn?.callTool(name, args)) ?? NO_TURN;
    } catch (error) {
      return failedCall(error);
    }
  }
}
