const LIMITS: Record<string, (limit: string) => string> = {
  minLength: (limit) => `At least ${limit} characters.`,
  maxLength: (limit) => `At most ${limit} characters.`,
  minimum: (limit) => `At least ${limit}.`,
  maximum: (limit) => `At most ${limit}.`,
  exclusiveMinimum: (limit) => `More than ${limit}.`,
  exclusiveMaximum: (limit) => `Less than ${limit}.`,
  minItems: (limit) => `At least ${limit} items.`,
  maxItems: (limit) => `At most ${limit} items.`,
  pattern: (limit) => `Matches ${limit}`,
};

/** Codex strips these keywords from a tool's schema, but passes each description on. */
export function withLimitsInWords(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(withLimitsInWords);
  if (typeof schema !== "object" || schema === null) return schema;

  const entries = Object.entries(schema as Record<string, unknown>);
  const copy = Object.fromEntries(entries.map(([key, value]) => [key, withLimitsInWords(value)]));
  const sentences = Object.entries(LIMITS).flatMap(([keyword, say]) => {
    const limit = copy[keyword];
    return isWorthSaying(keyword, limit) ? say(String(limit)) : [];
  });
  if (sentences.length === 0) return copy;
  const said = typeof copy.description === "string" ? [copy.description] : [];
  return { ...copy, description: [...said, ...sentences].join(" ") };
}

/** Zod bounds every integer, and nearly every text must not be empty. */
function isWorthSaying(keyword: string, limit: unknown): limit is string | number {
  if (typeof limit !== "number") return typeof limit === "string";
  return Math.abs(limit) < Number.MAX_SAFE_INTEGER && !(keyword === "minLength" && limit === 1);
}
