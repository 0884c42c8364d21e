import { statSync } from "node:fs";
import { isImageForModel } from "../../host/model-images";
import type { Attachment, TurnRequest } from "../../protocol/turn";

/** The images that a model can take as such, and the prompt with every file's path added. */
export function composePrompt(
  request: TurnRequest,
  runtime: string,
): { text: string; images: Attachment[] } {
  const { prompt, attachments = [] } = request;
  if (attachments.length === 0) return { text: prompt, images: [] };

  const files = attachments.map(({ name, path }) => `- ${JSON.stringify(name)} is at ${path}`);
  return {
    text: `${prompt}\n\nThe user attached these files:\n${files.join("\n")}`.trimStart(),
    images: attachments.filter(
      ({ mimeType, path }) =>
        mimeType.startsWith("image/") && isImageForModel(mimeType, statSync(path).size, runtime),
    ),
  };
}
