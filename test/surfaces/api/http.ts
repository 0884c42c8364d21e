import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

type Headers = Record<string, string>;

/** A plain HTTP client for a daemon's socket. A route is such as "GET /events". */
export function httpClient(socketPath: string, token: string) {
  function begin(route: string, extra: Headers = {}) {
    const [method, path] = route.split(" ");
    const headers = { authorization: `Bearer ${token}`, ...extra };
    const sent = request({ socketPath, method, path, headers, agent: false });
    onTestFinished(() => void sent.on("error", () => undefined).destroy());
    const response = once(sent, "response").then(([answer]) => answer as IncomingMessage);
    return { sent, response };
  }

  async function send(route: string, body?: unknown, headers?: Headers) {
    const { sent, response } = begin(route, headers);
    const isRaw = typeof body === "string" || Buffer.isBuffer(body);
    sent.end(isRaw ? body : JSON.stringify(body));
    const answer = await response;
    return {
      status: answer.statusCode,
      headers: answer.headers,
      body: JSON.parse(await text(answer)),
    };
  }

  /** `events` grows as they arrive. */
  async function stream(path: string, headers?: Headers) {
    const opening = begin(`GET ${path}`, headers);
    opening.sent.end();
    const response = (await opening.response).on("error", () => undefined);
    const events: { event: string; id?: string; data: any }[] = [];
    let rest = "";
    response.setEncoding("utf8").on("data", (chunk) => {
      const blocks = (rest + chunk).split("\n\n");
      rest = blocks.pop()!;
      for (const block of blocks) {
        const fields = Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s)));
        events.push({ ...fields, data: JSON.parse(fields.data) });
      }
    });
    const outline = () => events.map(({ event, id }) => [event, id].join(" ").trim());
    return { response, events, outline };
  }

  return { begin, send, stream };
}
