import * as z from "zod";
import { collaborationMethods as methods, CONTROLS } from "../../protocol/collaboration-api";
import { eventMethods } from "../../protocol/daemon-api";
import { BridgeError, invalidInput } from "../../protocol/errors";
import type { Method } from "../../protocol/method";
import { streamEvents } from "./event-stream";
import { errorReply, type Exchange, jsonReply } from "./exchange";
import type { LocalLink } from "./local-link";
import { answerRpcPost } from "./rpc-post";

export interface Route {
  verb: "GET" | "POST";
  path: string;
  method: Method;
  status?: number;
}

/** Each stands for a method, whose parameters are the path's id, the query and the JSON body. */
export const ROUTES: Route[] = [
  { verb: "GET", path: "/collaborations", method: methods.list },
  { verb: "POST", path: "/collaborations", method: methods.start, status: 201 },
  { verb: "GET", path: "/collaborations/:id", method: methods.get },
  { verb: "GET", path: "/collaborations/:id/messages", method: methods.messages },
  { verb: "POST", path: "/collaborations/:id/messages", method: methods.say, status: 201 },
  { verb: "GET", path: "/collaborations/:id/draft", method: methods.draft },
  { verb: "GET", path: "/collaborations/:id/artifact", method: methods.artifact },
  { verb: "POST", path: "/collaborations/:id/decide", method: methods.decide },
  ...CONTROLS.map((name): Route => {
    return { verb: "POST", path: `/collaborations/:id/${name}`, method: methods[name] };
  }),
  { verb: "GET", path: "/collaborations/:id/events", method: eventMethods.subscribe },
  { verb: "GET", path: "/events", method: eventMethods.subscribe },
];

const bodySchema = z.record(z.string(), z.unknown()).default({});

/** Throws a BridgeError for the caller to send. */
export async function answerRequest(exchange: Exchange, link: LocalLink): Promise<void> {
  const { method: verb, url = "" } = exchange.request;
  const { pathname, searchParams } = new URL(`http://localhost/${url.slice(1)}`);
  const path = pathname.replace(/\/$/, "");
  if (path === "/rpc") {
    exchange.reply(verb === "POST" ? await answerRpcPost(exchange, link) : wrongVerb(["POST"]));
    return;
  }

  const id = /^\/collaborations\/([^/]+)/.exec(path)?.[1];
  const pattern = path.replace(/^\/collaborations\/[^/]+/, "/collaborations/:id");
  const routes = ROUTES.filter((route) => route.path === pattern);
  if (routes.length === 0) {
    const known = new Set(["/rpc", ...ROUTES.map((route) => route.path)]);
    throw new BridgeError("not_found", `There is no such route. Use: ${[...known].join(", ")}.`);
  }
  const route = routes.find((candidate) => candidate.verb === verb);
  if (!route) {
    exchange.reply(wrongVerb(routes.map((other) => other.verb)));
    return;
  }

  const params = { ...queryParams(searchParams, route.method), ...(await bodyOf(exchange)) };
  if (route.method === eventMethods.subscribe) {
    await streamEvents(exchange, link, { ...params, ...(await eventsOf(id, link)) });
    return;
  }
  const result = await link.call(route.method, id === undefined ? params : { ...params, id });
  const headers = route.method === methods.start ? locationOf(result) : {};
  exchange.reply(jsonReply(route.status ?? 200, result, headers));
}

function wrongVerb(allowed: string[]) {
  const error = invalidInput(`This route takes ${allowed.join(" and ")} only.`);
  return { ...errorReply(error, { allow: allowed.join(", ") }), status: 405 };
}

async function bodyOf(exchange: Exchange): Promise<object> {
  const body = bodySchema.safeParse(await exchange.json());
  if (!body.success) throw invalidInput("The body must be a JSON object.");
  return body.data;
}

/** Events name a run by its whole id, and a path may hold only the start of one. */
async function eventsOf(id: string | undefined, link: LocalLink) {
  if (id === undefined) return {};
  const run = await link.call(methods.summary, { id });
  return { topic: "collaboration", subject: run.id };
}

function locationOf(started: unknown) {
  return { location: `/collaborations/${methods.start.result.parse(started).id}` };
}

/** A query string as a method's parameters. What does not fit is left for the method to refuse. */
export function queryParams(query: URLSearchParams, method: Method): Record<string, unknown> {
  const { properties = {} } = z.toJSONSchema(method.params, { io: "input" });
  return Object.fromEntries(
    [...new Set(query.keys())].map((name) => {
      const field = properties[name];
      return [name, typed(query.getAll(name), typeof field === "object" ? field.type : undefined)];
    }),
  );
}

function typed(values: string[], type: unknown): unknown {
  const [value = ""] = values;
  if (type === "array" || values.length > 1) return values;
  if ((type === "integer" || type === "number") && /^-?\d+(\.\d+)?$/.test(value)) {
    return Number(value);
  }
  return type === "boolean" && /^(true|false)$/.test(value) ? value === "true" : value;
}
