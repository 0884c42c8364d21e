import { randomUUID } from "node:crypto";
import { bareName, type Dialect, textOf, Transcript, USAGE_PER_REQUEST } from "./script";

/** Tools that take plain text, which a script passes as the arguments. */
const FREEFORM_TOOLS = ["apply_patch", "exec"];
/** The namespaces of tools that a real model would first find with tool_search. */
const DEFERRED_TOOLS: Record<string, string> = { create_goal: "goals", update_goal: "goals" };
const NESTED_CALL = /^text\(await tools\.(\w+)\((.*)\)\)$/s;
const EXEC_PREAMBLE = /^Script \w+\n(.+\n)*?Output:\n/;

export const openaiResponses: Dialect = {
  name: "openai-responses",
  path: /^\/v1\/responses$/,
  hostsWebTools: true,

  parse(body, headers) {
    const transcript = new Transcript();
    for (const item of body.input) read(item, transcript);
    return {
      ...transcript,
      sessionId: String(headers["thread-id"] ?? body.prompt_cache_key),
      model: body.model,
      effort: body.reasoning?.effort,
      tools: [...directTools(body).map((tool) => tool.name), ...nestedTools(body)].map(bareName),
    };
  },

  errorBody: (_status, error) => ({ error: { message: "Scripted failure.", ...error } }),

  writer({ body }, sendEvent) {
    const send = (type: string, fields: object) => sendEvent({ type, ...fields });
    const added = (item: object) => send("response.output_item.added", { item });
    const done = (item: object) => send("response.output_item.done", { item });
    let message = {};

    function startText(): void {
      message = { type: "message", role: "assistant", id: `msg_${randomUUID()}` };
      added({ ...message, content: [] });
    }

    function endText(text: string): void {
      done({ ...message, content: [{ type: "output_text", text }] });
    }

    function call(id: string, name: string, args: unknown): void {
      // A code-mode model reaches most tools from JavaScript.
      const nested = nestedTools(body).find((tool) => bareName(tool) === name);
      if (nested) return call(id, "exec", `text(await tools.${nested}(${JSON.stringify(args)}))`);

      const offered = directTools(body).find((tool) => tool.name === name);
      const item = { call_id: id, name, namespace: offered?.namespace ?? DEFERRED_TOOLS[name] };
      if (FREEFORM_TOOLS.includes(name)) done({ ...item, type: "custom_tool_call", input: args });
      else done({ ...item, type: "function_call", arguments: JSON.stringify(args) });
    }

    function web(id: string, action: object): void {
      added({ type: "web_search_call", id, status: "in_progress" });
      done({ type: "web_search_call", id, status: "completed", action });
    }

    return {
      startText,
      textDelta: (delta) => send("response.output_text.delta", { delta }),
      endText,
      thinking(text) {
        const item = { type: "reasoning", id: `rs_${randomUUID()}` };
        added({ ...item, summary: [] });
        send("response.reasoning_summary_text.delta", { summary_index: 0, delta: text });
        done({ ...item, summary: [{ type: "summary_text", text }] });
      },
      call,
      search: (id, query) => web(id, { type: "search", query }),
      fetch: (id, url) => web(id, { type: "open_page", url }),
      structured(_id, value) {
        startText();
        endText(JSON.stringify(value));
      },
      finish() {
        const { inputTokens, cachedInputTokens, outputTokens } = USAGE_PER_REQUEST;
        const usage = {
          input_tokens: inputTokens + cachedInputTokens,
          input_tokens_details: { cached_tokens: cachedInputTokens },
          output_tokens: outputTokens,
          total_tokens: inputTokens + cachedInputTokens + outputTokens,
        };
        send("response.completed", { response: { id: `resp_${randomUUID()}`, usage } });
      },
    };
  },
};

function directTools(body: any): { name: string; namespace?: string; description?: string }[] {
  const inHistory = body.input.filter((item: any) => item.type === "additional_tools");
  return [body, ...inHistory]
    .flatMap((holder) => holder.tools ?? [])
    .flatMap((tool) =>
      tool.type === "namespace"
        ? tool.tools.map((member: any) => ({ ...member, namespace: tool.name }))
        : { ...tool, name: tool.name ?? tool.type },
    );
}

/** In code mode, the description of `exec` declares the tools that its scripts can call. */
function nestedTools(body: any): string[] {
  const description = directTools(body).findLast((tool) => tool.name === "exec")?.description ?? "";
  return [...description.matchAll(/^### `(\w+)`/gm)].map((match) => match[1]!);
}

function read(item: any, transcript: Transcript): void {
  if (item.type === "function_call") {
    transcript.call(item.call_id, item.name, JSON.parse(item.arguments));
  } else if (item.type === "custom_tool_call") {
    const nested = NESTED_CALL.exec(item.input);
    if (nested) transcript.call(item.call_id, nested[1]!, JSON.parse(nested[2]!));
    else transcript.call(item.call_id, item.name, item.input);
  } else if (item.type?.endsWith("_call_output")) {
    transcript.result(item.call_id, textOf(item.output).replace(EXEC_PREAMBLE, ""));
  } else if (item.role === "assistant") {
    transcript.assistant(textOf(item.content));
  } else if (item.role === "user") {
    transcript.user(item.content.findLast((part: any) => part.text)?.text ?? "");
    for (const { image_url: url } of item.content) {
      if (url) transcript.images.push(url.slice("data:".length, url.indexOf(";")));
    }
  }
}
