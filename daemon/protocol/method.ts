import type { z } from "zod";

/** One value ties a JSON-RPC method's name to the schemas that both ends parse with. */
export interface Method<P extends z.ZodType = z.ZodType, R extends z.ZodType = z.ZodType> {
  name: string;
  description: string;
  params: P;
  result: R;
}

/** What a caller passes. */
export type ParamsOf<M extends Method> = z.input<M["params"]>;
/** What a handler receives, with defaults filled in. */
export type ParsedParamsOf<M extends Method> = z.output<M["params"]>;
export type ResultOf<M extends Method> = z.output<M["result"]>;

export type Handlers<Methods extends Record<string, Method>> = {
  [Key in keyof Methods]: (
    params: ParsedParamsOf<Methods[Key]>,
  ) => ResultOf<Methods[Key]> | Promise<ResultOf<Methods[Key]>>;
};

export function defineMethod<P extends z.ZodType, R extends z.ZodType>(
  name: string,
  description: string,
  params: P,
  result: R,
): Method<P, R> {
  return { name, description, params, result };
}
