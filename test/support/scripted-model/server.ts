import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { dialects } from "./dialects";
import type { Dialect, ModelRequest, Reply, ResponseWriter, Script, Step } from "./script";

export interface ScriptedModel {
  /** The origin, such as http://127.0.0.1:4321. */
  url: string;
  /** Replace it at any time. */
  script: Script;
  /** Every request that reached a script, oldest first. */
  requests: ModelRequest[];
  /** Throws the first error that a script threw, so that assertions in scripts count. */
  close(): Promise<void>;
}

/** A model on loopback that speaks each provider's API and answers from a script. */
export async function startScriptedModel(script: Script = () => "ok"): Promise<ScriptedModel> {
  const errors: unknown[] = [];

  async function runScript(request: ModelRequest): Promise<Reply> {
    model.requests.push(request);
    try {
      return await model.script(request);
    } catch (error) {
      errors.push(error);
      // An HTTP error would be retried, and run the script again.
      return `The script failed: ${String(error)}`;
    }
  }

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname } = new URL(incoming.url!, model.url);
    const dialect = dialects.find((candidate) => candidate.path.test(pathname));
    if (!dialect) return void response.writeHead(404).end();

    const body = await json(incoming).catch(() => undefined);
    if (!body) return void response.writeHead(400).end();
    const { headers } = incoming;
    const parsed = dialect.parse(body, headers, pathname);
    const request = { dialect: dialect.name, headers, body, ...parsed };
    const reply = dialect.housekeeping?.(request) ?? (await runScript(request));
    await respond(dialect, request, toSteps(reply), response);
  }

  const server = createServer((incoming, response) => {
    handle(incoming, response).catch((error) => {
      errors.push(error);
      response.destroy();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const model: ScriptedModel = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    script,
    requests: [],
    async close() {
      server.close();
      server.closeAllConnections();
      if (errors.length > 0) throw errors[0];
    },
  };
  return model;
}

export function toSteps(reply: Reply): Step[] {
  return typeof reply === "string" ? [{ text: reply }] : [reply].flat();
}

async function respond(
  dialect: Dialect,
  request: ModelRequest,
  steps: Step[],
  response: ServerResponse,
): Promise<void> {
  const [first] = steps;
  const headers = first && "headers" in first ? first.headers : {};
  if (first && "status" in first) {
    response.writeHead(first.status, { "content-type": "application/json", ...headers });
    response.end(JSON.stringify(dialect.errorBody(first.status, first.error ?? {})));
    return;
  }

  response.writeHead(200, { "content-type": "text/event-stream", ...headers });
  const writer = dialect.writer(request, (data, eventName) => {
    const line = typeof data === "string" ? data : JSON.stringify(data);
    response.write(`${eventName ? `event: ${eventName}\n` : ""}data: ${line}\n\n`);
  });
  for (const step of steps) {
    if ("hang" in step) return response.flushHeaders();
    if ("dropAfter" in step) {
      writer.startText();
      writer.textDelta(step.dropAfter);
      await step.when;
      response.write(":\n\n", () => response.socket?.end());
      return;
    }
    await write(step, writer);
  }
  writer.finish();
  response.end();
}

async function write(step: Step, writer: ResponseWriter): Promise<void> {
  const id = ("id" in step && step.id) || newCallId();
  if ("thinking" in step) writer.thinking(step.thinking);
  if ("call" in step) writer.call(id, step.call, step.args ?? {});
  if ("search" in step) writer.search(id, step.search);
  if ("fetch" in step) writer.fetch(id, step.fetch);
  if ("structured" in step) writer.structured(id, step.structured);
  if ("text" in step) {
    const pieces = [step.text].flat();
    writer.startText();
    for (const piece of pieces) {
      if (typeof piece === "string") writer.textDelta(piece);
      else await piece;
    }
    writer.endText(pieces.filter((piece) => typeof piece === "string").join(""));
  }
}

export function newCallId(): string {
  return `call_${randomUUID().replaceAll("-", "")}`;
}
