import type { ToolResult, ToolSpec } from "../../protocol/turn";
import type { ExtensionRequest, ToolInput } from "./wire";

/** The title of the dialogs through which the extension talks to the worker. */
export const CHANNEL = "agent-bridge";
export const RESULT_TOOL = "StructuredOutput";

export interface ExtensionConfig {
  instructions: string;
  /** A call of one that `endsTurn` is followed by no further model call. */
  tools: (ToolSpec & { endsTurn?: boolean })[];
}

interface Context {
  signal?: AbortSignal;
  ui: {
    input(title: string, text: string, options: object): Promise<string | undefined>;
    notify(message: string): void;
  };
}

interface Events {
  session_start: unknown;
  before_agent_start: { systemPrompt: string };
  tool_call: { toolName: string; input: ToolInput };
}

interface Pi {
  registerTool(tool: object): void;
  on<Name extends keyof Events>(
    name: Name,
    handler: (event: Events[Name], context: Context) => unknown,
  ): void;
}

/** The text of the one module that Pi loads with `-e`. */
export function extensionSource(config: ExtensionConfig): string {
  const args = [CHANNEL, config].map((value) => JSON.stringify(value)).join(", ");
  return `export default (pi) => (${extension.toString()})(pi, ${args});\n`;
}

/** Runs inside Pi, so it may use nothing from outside its own body. It decides nothing itself. */
function extension(pi: Pi, channel: string, { instructions, tools }: ExtensionConfig): void {
  async function askWorker(request: ExtensionRequest, context: Context): Promise<ToolResult> {
    const options = { signal: context.signal };
    const reply = await context.ui.input(channel, JSON.stringify(request), options);
    return reply ? (JSON.parse(reply) as ToolResult) : { text: "The turn ended.", isError: true };
  }

  for (const { name, description, inputSchema, endsTurn } of tools) {
    pi.registerTool({
      name,
      label: name,
      description,
      parameters: { ...inputSchema, $schema: undefined },
      // One call may build on the last, as a draft's versions do.
      executionMode: "sequential",
      async execute(_id: string, input: ToolInput, _signal: never, _update: never, ctx: Context) {
        const { text, isError } = await askWorker({ kind: "call", tool: name, input }, ctx);
        if (isError) throw new Error(text);
        return { content: [{ type: "text", text }], details: {}, terminate: endsTurn };
      },
    });
  }

  pi.on("tool_call", async ({ toolName, input }, context) => {
    if (tools.some(({ name }) => name === toolName)) return undefined;
    const { text, isError } = await askWorker({ kind: "check", tool: toolName, input }, context);
    return isError ? { block: true, reason: text } : undefined;
  });

  // Not --append-system-prompt, which would displace the user's APPEND_SYSTEM.md.
  pi.on("before_agent_start", ({ systemPrompt }) =>
    instructions ? { systemPrompt: `${systemPrompt}\n\n${instructions}` } : undefined,
  );

  pi.on("session_start", (_event, context) => context.ui.notify(channel));
}
