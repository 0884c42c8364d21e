import { z } from "zod";
import type { Method } from "../../protocol/method";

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
