import type { ToolSpec } from "../../../daemon/protocol/turn";

export const draftRead: ToolSpec = {
  name: "draft_read",
  description: "Reads the draft.",
  inputSchema: { type: "object", properties: { version: { type: "number" } } },
};

export const verdictSchema = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  type: "object",
  properties: { approve: { type: "boolean" } },
  required: ["approve"],
  additionalProperties: false,
};

export const onePixelPng = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC",
  "base64",
);

/** Text in which every part differs, so that a cut anywhere shows. */
export function longText(length: number): string {
  const lines = Array.from({ length: length / 8 }, (_, line) => `${line} 长文 é\n`);
  return `${lines.join("").slice(0, length - 1)}.`;
}
