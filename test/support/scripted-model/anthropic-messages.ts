import { randomUUID } from "node:crypto";
import { bareName, type Dialect, textOf, Transcript, USAGE_PER_REQUEST } from "./script";

const errorTypes: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

export const anthropicMessages: Dialect = {
  name: "anthropic-messages",
  path: /^\/v1\/messages$/,
  hostsWebTools: false,

  parse(body, headers) {
    const transcript = new Transcript();
    for (const { role, content } of body.messages) {
      const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
      for (const block of blocks) read(role, block, transcript);
    }
    return {
      ...transcript,
      sessionId: String(headers["x-claude-code-session-id"] ?? headers["x-session-affinity"] ?? ""),
      model: body.model,
      effort: body.output_config?.effort,
      tools: offered(body)
        .map(bareName)
        .filter((name) => name !== "DeferredToolPlaceholder"),
    };
  },

  housekeeping({ body, prompt }) {
    if (body.tools?.[0]?.type?.startsWith("web_search")) return "Scripted search results.";
    // WebFetch has a model digest the page. Handing it back whole shows tests what was fetched.
    if (prompt.trimStart().startsWith("Web page content:")) return prompt;
  },

  errorBody: (status, error) => ({
    type: "error",
    error: { type: errorTypes[status] ?? "api_error", message: "Scripted failure.", ...error },
  }),

  writer({ body }, sendEvent) {
    const send = (type: string, fields = {}) => sendEvent({ type, ...fields }, type);
    let index = -1;
    let stopReason = "end_turn";
    const open = (block: object) =>
      send("content_block_start", { index: ++index, content_block: block });
    const add = (delta: object) => send("content_block_delta", { index, delta });
    const close = () => send("content_block_stop", { index });

    function call(id: string, name: string, args: unknown): void {
      const fullName = offered(body).find((tool) => bareName(tool) === name) ?? name;
      open({ type: "tool_use", id, name: fullName, input: {} });
      add({ type: "input_json_delta", partial_json: JSON.stringify(args) });
      close();
      stopReason = "tool_use";
    }

    const usage = {
      input_tokens: USAGE_PER_REQUEST.inputTokens,
      cache_read_input_tokens: USAGE_PER_REQUEST.cachedInputTokens,
      output_tokens: 0,
    };
    const id = `msg_${randomUUID()}`;
    send("message_start", {
      message: { id, type: "message", role: "assistant", model: body.model, content: [], usage },
    });
    return {
      startText: () => open({ type: "text", text: "" }),
      textDelta: (text) => add({ type: "text_delta", text }),
      endText: close,
      thinking(thinking) {
        open({ type: "thinking", thinking: "", signature: "" });
        add({ type: "thinking_delta", thinking });
        add({ type: "signature_delta", signature: "scripted" });
        close();
      },
      call,
      search: (id, query) => call(id, "WebSearch", { query }),
      fetch: (id, url) => call(id, "WebFetch", { url, prompt: "What does it say?" }),
      structured: (id, value) => call(id, "StructuredOutput", value),
      finish() {
        send("message_delta", {
          delta: { stop_reason: stopReason },
          usage: { output_tokens: USAGE_PER_REQUEST.outputTokens },
        });
        send("message_stop");
      },
    };
  },
};

function offered(body: any): string[] {
  return (body.tools ?? []).map((tool: any) => tool.name);
}

function read(role: string, block: any, transcript: Transcript): void {
  if (block.type === "tool_use") transcript.call(block.id, block.name, block.input);
  if (block.type === "tool_result") transcript.result(block.tool_use_id, textOf(block.content));
  if (block.type === "image") transcript.images.push(block.source.media_type);
  if (block.type !== "text") return;
  if (role === "assistant") transcript.assistant(block.text);
  if (role === "user" && !block.text.startsWith("<system-reminder>")) transcript.user(block.text);
}
