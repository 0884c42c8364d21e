import pLimit from "p-limit";
import * as z from "zod";
import { type Clock, pause } from "../../../host/clock";
import { messageOf } from "../../../host/errors";
import { BridgeError } from "../../../protocol/errors";
import { excerpt } from "../../../present/plain-text";
import { VERSION } from "../../../protocol/version";
import { ServerError } from "./errors";
import { type Answer, nodeTransport, type Transport } from "./transport";

const MAX_OPEN_REQUESTS = 8;
const TIMEOUT_MS = 60_000;
const MAX_RETRY_AFTER_S = 300;
const MAX_RATE_LIMIT_WAITS = 5;

const errorBodySchema = z.object({ id: z.string(), message: z.string() });

export interface Credentials {
  url: string;
  token: string;
}

export interface Call {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  /** Sent as JSON, unless it is a Blob. */
  body?: object;
  timeoutMs?: number;
}

/** A stray character would make the HTTP library repeat the token in its error. */
export function checkedToken(text: string, source: string): string {
  const token = text.trim();
  if (/^[\x21-\x7e]+$/.test(token)) return token;
  throw new BridgeError("bad_config", `${source} is not a token: it must be one word, as copied.`);
}

/** Requests under /api/v4: a few at a time, each with a deadline, within the server's rate limit. */
export class Http {
  /** The Date of the latest answer: never ahead of the server, whatever this machine's clock does. */
  lastHeardAt = 0;
  private readonly slots = pLimit(MAX_OPEN_REQUESTS);
  private readonly open = new Set<AbortController>();
  private readonly closing = new AbortController();
  private quietUntil = 0;
  private clockOffsetMs = 0;

  constructor(
    private readonly clock: Clock,
    private readonly credentials: () => Credentials,
    private readonly transport: Transport = nodeTransport,
  ) {}

  /** Up to a second behind, since it comes from the Date header. */
  serverNow(): number {
    return this.clock.now() + this.clockOffsetMs;
  }

  json<Shape extends z.ZodType>(call: Call, shape: Shape): Promise<z.output<Shape>> {
    return this.request(call, async (response) => {
      const parsed = shape.safeParse(await response.json());
      if (!parsed.success) throw new Error("its answer is not one that Mattermost gives");
      return parsed.data;
    });
  }

  /** Throws only ServerErrors. A failure of `read` counts as a cut response. */
  request<Result>(call: Call, read: (response: Answer) => Promise<Result>): Promise<Result> {
    return this.slots(async () => {
      for (let waits = 0; ; waits += 1) {
        const quietMs = this.quietUntil - this.clock.awakeMs();
        if (quietMs > 0) await pause(this.clock, quietMs, this.closing.signal);
        try {
          return await this.attempt(call, read);
        } catch (error) {
          const refusal = asServerError(error);
          if (refusal.status !== 429 || waits === MAX_RATE_LIMIT_WAITS) throw refusal;
        }
      }
    });
  }

  close(): void {
    this.closing.abort();
    for (const request of this.open) request.abort();
  }

  private async attempt<Result>(call: Call, read: (response: Answer) => Promise<Result>) {
    this.closing.signal.throwIfAborted();
    const { method, path, body, timeoutMs = TIMEOUT_MS } = call;
    const { url, token } = this.credentials();
    const request = new AbortController();
    const cancel = this.clock.after(timeoutMs, () => request.abort(new Error("it timed out")));
    this.open.add(request);
    try {
      const isJson = body !== undefined && !(body instanceof Blob);
      const response = await this.transport(`${url}/api/v4${path}`, {
        method,
        headers: {
          authorization: `Bearer ${token}`,
          "content-type": isJson ? "application/json" : "application/octet-stream",
          "user-agent": `agent-bridge/${VERSION}`,
        },
        body: isJson ? JSON.stringify(body) : body,
        signal: request.signal,
      });
      this.learnFrom(response);
      if (response.status >= 300) throw await refusalOf(response);
      return await read(response);
    } finally {
      cancel();
      this.open.delete(request);
    }
  }

  private learnFrom({ status, headers }: Answer): void {
    const date = Date.parse(headers.date ?? "");
    if (date) {
      this.lastHeardAt = date;
      this.clockOffsetMs = date - this.clock.now();
    }
    if (status !== 429) return;
    const seconds = Math.min(Number(headers["retry-after"]) || 1, MAX_RETRY_AFTER_S);
    this.quietUntil = this.clock.awakeMs() + seconds * 1000;
  }
}

async function refusalOf(response: Answer): Promise<ServerError> {
  // The rate limiter and proxies answer in plain text or HTML.
  const body = errorBodySchema.safeParse(await response.json().catch(() => undefined)).data;
  const said = body ? ` (${excerpt(body.message, 200)})` : "";
  const { status } = response;
  return new ServerError(status, body?.id ?? "", `the server answered ${status}${said}`);
}

function asServerError(error: unknown): ServerError {
  if (error instanceof ServerError) return error;
  // An aborted request keeps the reason in the cause.
  const cause = error instanceof Error && error.cause ? error.cause : error;
  return new ServerError(0, "", excerpt(messageOf(cause), 200) || "the connection failed");
}
