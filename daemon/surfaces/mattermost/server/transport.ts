import { type IncomingMessage, request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import type { Readable } from "node:stream";
import { json, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { routeTo } from "./route";

export interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body: string | Blob | undefined;
  signal: AbortSignal;
}

export interface Answer {
  status: number;
  headers: IncomingMessage["headers"];
  /** Each of these three fails if the answer is cut short. */
  body: Readable;
  text(): Promise<string>;
  json(): Promise<unknown>;
}

export type Transport = (url: string, outgoing: Outgoing) => Promise<Answer>;

/**
 * Not `fetch`, which takes 10 MB and several times the CPU for each request. It follows no
 * redirect, since that would turn a POST into a GET, or take the token elsewhere.
 */
export const nodeTransport: Transport = (url, { body, ...options }) =>
  new Promise((resolve, reject) => {
    const send = new URL(url).protocol === "https:" ? httpsRequest : httpRequest;
    const request = send(url, { ...options, ...routeTo(url) }, (response) =>
      resolve({
        status: response.statusCode ?? 0,
        headers: response.headers,
        body: response,
        text: () => text(response),
        json: () => json(response),
      }),
    );
    request.on("error", reject);
    if (typeof body === "object") {
      request.setHeader("content-length", body.size);
      pipeline(body.stream(), request).catch(reject);
    } else {
      request.end(body);
    }
  });
