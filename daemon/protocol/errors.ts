import * as z from "zod";

export const errorCodeSchema = z.enum([
  "invalid_input",
  "not_found",
  "conflict",
  "too_large",
  "unauthorized",
  "agent_unavailable",
  "daemon_unavailable",
  "bad_config",
  "bad_state_folder",
  "disk_full",
  "internal",
  "nothing_to_review",
]);
export type ErrorCode = z.infer<typeof errorCodeSchema>;

const mentionSchema = z.object({
  option: z.string().describe("The name of a parameter, such as peer.agent."),
  value: z.string().optional(),
});
export type Mention = z.infer<typeof mentionSchema>;

/** A message in which the options stand as data, so that each surface can name them in its own way. */
export const wordingSchema = z.array(z.union([z.string(), mentionSchema]));
export type Wording = z.infer<typeof wordingSchema>;

export function option(name: string, value?: string): Mention {
  return { option: name, value };
}

export function wording(texts: readonly string[], ...values: (string | number | Mention)[]) {
  const parts = texts.flatMap((text, index) => [text, values[index] ?? ""]);
  return parts.map((part) => (typeof part === "number" ? String(part) : part));
}

export function spellOut(parts: Wording, nameOf: (mention: Mention) => string): string {
  return parts.map((part) => (typeof part === "string" ? part : nameOf(part))).join("");
}

/** In the API and MCP. */
export function asParameter({ option: name, value }: Mention): string {
  return value === undefined ? `the option "${name}"` : `the option "${name}" set to "${value}"`;
}

/** An expected failure. Its message names the cause and the fix, and is shown as it stands. */
export class BridgeError extends Error {
  /** Set if the message names an option. */
  readonly wording?: Wording;

  constructor(
    readonly code: ErrorCode,
    message: string | Wording,
  ) {
    super(typeof message === "string" ? message : spellOut(message, asParameter));
    this.name = "BridgeError";
    if (typeof message !== "string") this.wording = message;
  }
}

export function invalidInput(message: string | Wording): BridgeError {
  return new BridgeError("invalid_input", message);
}
