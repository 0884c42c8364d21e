import { ErrorCodes, type MessageConnection, ResponseError } from "vscode-jsonrpc/node";
import * as z from "zod";
import { errorCodeOf, messageOf } from "../host/errors";
import { BridgeError, errorCodeSchema, invalidInput, wordingSchema } from "../protocol/errors";
import type { Handlers, Method, ParamsOf, ParsedParamsOf, ResultOf } from "../protocol/method";

export const APPLICATION_ERROR = 1;
const errorDataSchema = z.object({ code: errorCodeSchema, wording: wordingSchema.optional() });

/** Sends a request and parses its result. A BridgeError on the other end is thrown again here. */
export async function request<M extends Method>(
  connection: MessageConnection,
  method: M,
  params: ParamsOf<M>,
): Promise<ResultOf<M>> {
  try {
    const result: unknown = await connection.sendRequest(method.name, params);
    return method.result.parse(result) as ResultOf<M>;
  } catch (error) {
    const data = errorDataSchema.safeParse(error instanceof ResponseError ? error.data : undefined);
    if (!data.success) throw error;
    throw new BridgeError(data.data.code, data.data.wording ?? messageOf(error));
  }
}

export function parseParams<M extends Method>(method: M, params: unknown): ParsedParamsOf<M> {
  const parsed = method.params.safeParse(params ?? {});
  if (!parsed.success) {
    const problems = z.prettifyError(parsed.error);
    throw invalidInput(`${method.name} cannot take this input:\n${problems}`);
  }
  return parsed.data as ParsedParamsOf<M>;
}

/** Answers a set of methods on a connection. */
export function serve<Methods extends Record<string, Method>>(
  connection: MessageConnection,
  methods: Methods,
  handlers: Handlers<Methods>,
): void {
  for (const [key, method] of Object.entries(methods)) {
    const handler = handlers[key] as (params: unknown) => unknown;
    connection.onRequest(method.name, async (first: unknown, second: unknown) => {
      // With no parameters, the library passes its cancellation token first.
      const params = second === undefined ? undefined : first;
      try {
        return await handler(parseParams(method, params));
      } catch (error) {
        throw toResponseError(error);
      }
    });
  }
}

function toResponseError(error: unknown): ResponseError<z.infer<typeof errorDataSchema>> {
  const code = errorCodeOf(error);
  const rpcCode = code === "invalid_input" ? ErrorCodes.InvalidParams : APPLICATION_ERROR;
  const wording = error instanceof BridgeError ? error.wording : undefined;
  return new ResponseError(rpcCode, messageOf(error), { code, ...(wording && { wording }) });
}
