import type { IncomingHttpHeaders } from "node:http";

export interface ToolCall {
  id: string;
  /** Without the prefix that the runtime gives it. */
  name: string;
  args: any;
  result: string;
}

export interface Message {
  role: "user" | "assistant" | "tool";
  text: string;
}

/** What an agent program sent to the model, in the same shape for every provider. */
export interface ModelRequest {
  dialect: string;
  sessionId: string;
  model: string;
  effort: string | undefined;
  /** The latest words of the user. */
  prompt: string;
  /** The calls made since that prompt, with their results. */
  calls: ToolCall[];
  /** The bare names of the tools on offer. */
  tools: string[];
  /** The media types of the images in the history. */
  images: string[];
  history: Message[];
  headers: IncomingHttpHeaders;
  body: any;
}

export type Step =
  /** In an array, strings are streamed one by one, and a promise holds the stream. */
  | { text: string | (string | Promise<unknown>)[] }
  | { thinking: string }
  | { call: string; args?: unknown; id?: string }
  /** The runtime's own web tools. Nothing leaves this machine for a search. */
  | { search: string; id?: string }
  | { fetch: string; id?: string }
  /** The answer to a turn that has a result schema. */
  | { structured: unknown }
  /** Fails the request. It must be the only step. */
  | { status: number; error?: Record<string, unknown>; headers?: Record<string, string> }
  /** Adds response headers. It must come first. */
  | { headers: Record<string, string> }
  /** Streams this much of a text, then cuts the connection, once `when` has resolved. */
  | { dropAfter: string; when?: Promise<unknown> }
  /** Keeps the response open until the agent gives up. */
  | { hang: true };

/** A string is one text step. */
export type Reply = string | Step | Step[];
export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

/** What every response reports, so that tests can add it up. */
export const USAGE_PER_REQUEST = { inputTokens: 100, cachedInputTokens: 20, outputTokens: 10 };

/** Writes one response in a provider's format. */
export interface ResponseWriter {
  startText(): void;
  textDelta(delta: string): void;
  endText(whole: string): void;
  thinking(text: string): void;
  call(id: string, name: string, args: unknown): void;
  search(id: string, query: string): void;
  fetch(id: string, url: string): void;
  structured(id: string, value: unknown): void;
  finish(): void;
}

export type SendEvent = (data: unknown, eventName?: string) => void;

/** One provider's API. */
export interface Dialect {
  name: string;
  path: RegExp;
  /** Whether the provider runs searches and fetches itself, within one response. */
  hostsWebTools: boolean;
  parse(
    body: any,
    headers: IncomingHttpHeaders,
    path: string,
  ): Omit<ModelRequest, "dialect" | "headers" | "body">;
  /** Answers a request that the runtime makes for its own ends, which scripts do not see. */
  housekeeping?(request: ModelRequest): Reply | undefined;
  errorBody(status: number, error: Record<string, unknown>): unknown;
  writer(request: ModelRequest, send: SendEvent): ResponseWriter;
}

/** Gathers a provider's history, in order, into the neutral fields of a request. */
export class Transcript {
  prompt = "";
  calls: ToolCall[] = [];
  images: string[] = [];
  history: Message[] = [];

  user(text: string): void {
    this.prompt = text;
    this.calls = [];
    this.history.push({ role: "user", text });
  }

  assistant(text: string): void {
    this.history.push({ role: "assistant", text });
  }

  call(id: string, name: string, args: unknown): void {
    this.calls.push({ id, name: bareName(name), args, result: "" });
  }

  result(id: string, text: string): void {
    const call = this.calls.find((candidate) => candidate.id === id);
    if (call) call.result = text;
    this.history.push({ role: "tool", text });
  }
}

export function bareName(name: string): string {
  return name.replace(/^mcp__.+?__/, "");
}

/** The text of a content field that is a string or a list of parts. */
export function textOf(content: any): string {
  if (typeof content === "string") return content;
  return (content ?? []).map((part: any) => part.text ?? "").join("");
}
