import { type Dialect, Transcript, USAGE_PER_REQUEST } from "./script";

const PATH = /^\/v1beta\/models\/(.+):streamGenerateContent$/;

const statuses: Record<number, string> = {
  400: "INVALID_ARGUMENT",
  401: "UNAUTHENTICATED",
  429: "RESOURCE_EXHAUSTED",
};

export const geminiContent: Dialect = {
  name: "gemini-content",
  path: PATH,
  hostsWebTools: false,

  parse(body, _headers, path) {
    const transcript = new Transcript();
    for (const { role, parts } of body.contents) {
      for (const part of parts) read(role, part, transcript);
    }
    return {
      ...transcript,
      // This API has no place for one.
      sessionId: "",
      model: PATH.exec(path)![1],
      effort: undefined,
      tools: declaredIn(body).map(bare),
    };
  },

  errorBody: (code, error) => ({
    error: { code, status: statuses[code] ?? "INTERNAL", message: "Scripted failure.", ...error },
  }),

  writer({ body }, send) {
    const declared = (name: string) => declaredIn(body).find((full) => bare(full) === name) ?? name;
    function chunk(parts: object[], finishReason?: string, usageMetadata?: object): void {
      const candidates = [{ content: { role: "model", parts }, finishReason }];
      // Gemini CLI cannot read this character unless it is escaped.
      send(JSON.stringify({ candidates, usageMetadata }).replaceAll("\u2028", "\\u2028"));
    }
    const unscripted = () => {
      throw new Error("The Gemini dialect has no web tools and no structured answers.");
    };
    return {
      startText: () => undefined,
      textDelta: (text) => chunk([{ text }]),
      endText: () => undefined,
      // Gemini CLI takes what is in bold for the thought's subject.
      thinking: (text) => chunk([{ text: `**Thinking** ${text}`, thought: true }]),
      call: (id, name, args) => chunk([{ functionCall: { id, name: declared(name), args } }]),
      search: unscripted,
      fetch: unscripted,
      structured: unscripted,
      finish() {
        const { inputTokens, cachedInputTokens, outputTokens } = USAGE_PER_REQUEST;
        chunk([{ text: "" }], "STOP", {
          promptTokenCount: inputTokens + cachedInputTokens,
          cachedContentTokenCount: cachedInputTokens,
          candidatesTokenCount: outputTokens,
        });
      },
    };
  },
};

function read(role: string, part: any, transcript: Transcript): void {
  const { functionCall: call, functionResponse: result, inlineData, text } = part;
  // Gemini CLI puts the tool's name in front of a call's id.
  const idOf = ({ id }: any) => id.replace(/^.*__(?=call_)/, "");
  if (call) transcript.call(idOf(call), bare(call.name), call.args);
  if (result)
    transcript.result(idOf(result), unwrap(result.response.output ?? result.response.error));
  if (inlineData) transcript.images.push(inlineData.mimeType);
  if (!text || part.thought) return;
  if (role === "model") transcript.assistant(text);
  else if (!text.startsWith("<session_context>")) transcript.user(text);
}

function declaredIn(body: any): string[] {
  const tools = (body.tools ?? []).flatMap((group: any) => group.functionDeclarations ?? []);
  return tools.map((tool: any) => tool.name);
}

function bare(name: string): string {
  return name.replace(/^mcp_[^_]+_/, "");
}

/** Gemini CLI puts a tag around what an MCP tool returns. */
function unwrap(text: string): string {
  return /^<untrusted_context>\n(.*)\n<\/untrusted_context>$/s.exec(text)?.[1] ?? text;
}
