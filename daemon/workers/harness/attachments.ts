import { statSync } from "node:fs";
import type { Attachment, TurnRequest } from "../../protocol/turn";

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/** In base64 this makes 5 MB, the least that a provider takes. */
const MAX_IMAGE_BYTES = 3_750_000;

/** The images that a model can take as such, and the prompt with every file's path added. */
export function composePrompt(request: TurnRequest): { text: string; images: Attachment[] } {
  const { prompt, attachments = [] } = request;
  if (attachments.length === 0) return { text: prompt, images: [] };

  const files = attachments.map(({ name, path }) => `- ${JSON.stringify(name)} is at ${path}`);
  return {
    text: `${prompt}\n\nThe user attached these files:\n${files.join("\n")}`.trimStart(),
    images: attachments.filter(
      ({ mimeType, path }) =>
        IMAGE_TYPES.includes(mimeType) && statSync(path).size <= MAX_IMAGE_BYTES,
    ),
  };
}
