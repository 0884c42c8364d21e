const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/** In base64 this makes 5 MB, the least that a provider takes. */
const LEAST_LIMIT_BYTES = 3_750_000;
/** Claude Code shrinks a picture itself, and Codex's provider takes a larger one. */
const WIDER_LIMIT_BYTES = 15_000_000;

function maxImageBytes(runtime: string): number {
  return ["codex", "claude"].includes(runtime) ? WIDER_LIMIT_BYTES : LEAST_LIMIT_BYTES;
}

export function isImageForModel(mimeType: string, bytes: number, runtime: string): boolean {
  return IMAGE_TYPES.includes(mimeType) && bytes <= maxImageBytes(runtime);
}

/** For a picture or a recording that its sender would expect the model to see or hear. */
export function noticeOfUnseen(
  file: { name: string; mimeType: string; bytes: number },
  runtime: string,
) {
  const { name, mimeType, bytes } = file;
  const onlyPath = `The agent was given only the path of ${JSON.stringify(name)}`;
  // A TypeScript file has the extension of a video stream.
  if (/^(audio|video)\//.test(mimeType) && !/\.[cm]?ts$/i.test(name)) {
    return `${onlyPath}, as it cannot hear or watch a recording. Type or dictate the words instead.`;
  }
  const isPicture = mimeType.startsWith("image/") && mimeType !== "image/svg+xml";
  if (!isPicture || isImageForModel(mimeType, bytes, runtime)) return undefined;
  return `${onlyPath}, and may not have seen the picture. Send a PNG, JPEG, GIF or WebP of at most ${maxImageBytes(runtime) / 1e6} MB.`;
}
