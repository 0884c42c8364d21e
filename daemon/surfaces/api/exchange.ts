import type { IncomingMessage, ServerResponse } from "node:http";
import { finished } from "node:stream";
import { errorCodeOf, messageOf } from "../../host/errors";
import { BridgeError, type ErrorCode, invalidInput } from "../../protocol/errors";
import { MAX_REQUEST_BYTES } from "../../client/frames";
import { PROTOCOL_VERSION } from "../../protocol/version";
import { parseJson } from "./json-input";

/** For a client to send its request, and again for it to take the next part of the answer. */
export const PATIENCE_MS = 30_000;

export const VERSION_HEADER = { "agent-bridge-protocol": String(PROTOCOL_VERSION) };

export const HTTP_STATUS: Record<ErrorCode, number> = {
  invalid_input: 400,
  nothing_to_review: 400,
  unauthorized: 401,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  agent_unavailable: 424,
  internal: 500,
  bad_config: 500,
  bad_state_folder: 500,
  daemon_unavailable: 503,
  disk_full: 507,
};

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
}

export function jsonReply(status: number, value: unknown, headers = {}): Reply {
  const body = `${JSON.stringify(value)}\n`;
  const content = {
    "content-type": "application/json",
    "content-length": String(Buffer.byteLength(body)),
  };
  return {
    status,
    headers: { ...VERSION_HEADER, ...content, ...headers, connection: "close" },
    body,
  };
}

export function errorReply(error: unknown, headers = {}): Reply {
  const code = errorCodeOf(error);
  const challenge = code === "unauthorized" ? { "www-authenticate": "Bearer" } : {};
  const value = { error: { code, message: messageOf(error) } };
  return jsonReply(HTTP_STATUS[code], value, { ...challenge, ...headers });
}

/** One HTTP request and its answer. */
export class Exchange {
  readonly closed: Promise<void>;

  constructor(
    readonly request: IncomingMessage,
    readonly response: ServerResponse,
  ) {
    this.closed = new Promise((resolve) => response.once("close", resolve));
  }

  /** The body, whatever its Content-Type says; undefined if there is none. */
  async json(): Promise<unknown> {
    const bytes = await this.body();
    if (bytes.length === 0) return undefined;
    let text: string;
    try {
      text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    } catch {
      throw invalidInput("The body is not UTF-8. Send JSON, as UTF-8.");
    }
    return parseJson(text);
  }

  reply({ status, headers, body }: Reply): void {
    const { request, response } = this;
    if (response.headersSent) return;
    response.setTimeout(PATIENCE_MS, () => response.destroy());
    response.writeHead(status, headers).write(body);
    // Hanging up on a client that is still sending would give it a broken pipe, not the answer.
    finished(request.resume(), () => response.end());
  }

  /** Ends a stream, or a request whose answer will not come now. */
  abandon(reason: BridgeError): void {
    if (this.response.headersSent) this.response.end();
    else this.reply(errorReply(reason));
  }

  private body(): Promise<Buffer> {
    const { request, response } = this;
    const tooLarge = new BridgeError(
      "too_large",
      `The body is over the limit of ${MAX_REQUEST_BYTES / 2 ** 20} MiB. Put long text in a source file.`,
    );
    if (Number(request.headers["content-length"]) > MAX_REQUEST_BYTES) throw tooLarge;
    if (request.headers.expect) response.writeContinue();

    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let size = 0;
      request.on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size > MAX_REQUEST_BYTES) reject(tooLarge);
        else chunks.push(chunk);
      });
      finished(request, (error) => (error ? reject(error) : resolve(Buffer.concat(chunks))));
    });
  }
}
