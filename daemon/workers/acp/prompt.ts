import { isUtf8 } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import type { Attachment, TurnRequest } from "../../protocol/turn";
import { composePrompt } from "../harness/attachments";
import type { Narrator } from "../harness/narrator";
import type { AcpSession } from "./session";

const MAX_QUOTED_BYTES = 200_000;

export async function promptFor(
  request: TurnRequest,
  session: AcpSession,
  narrator: Narrator,
): Promise<ContentBlock[]> {
  const { text, images } = composePrompt(request, "acp");
  const { instructions } = request.session;
  // An agent takes a prompt that begins like this for one of its commands.
  const plain = /^\s*[/$]/.test(text) ? `The user writes:\n${text}` : text;
  const texts = instructions && !session.isInstructed ? [`${instructions}\n\n`, plain] : [plain];

  const takesImages = session.connection.greeting.agentCapabilities?.promptCapabilities?.image;
  if (images.length > 0 && !takesImages) {
    narrator.progress("notice", "This agent takes an image only as a file.");
  }
  const shown = takesImages ? images : [];
  const others = (request.attachments ?? []).filter((file) => !shown.includes(file));
  const files = await Promise.all(others.map(quoteOrLink));
  // Gemini CLI drops the images of a prompt that has a link, but opens a link to one.
  const hasLink = files.some(({ type }) => type === "resource_link");
  return [
    ...texts.map((part): ContentBlock => ({ type: "text", text: part })),
    ...(await Promise.all(shown.map(picture))),
    ...files,
    ...(hasLink ? shown.map(link) : []),
  ];
}

async function picture({ path, mimeType }: Attachment): Promise<ContentBlock> {
  return { type: "image", mimeType, data: await readFile(path, "base64") };
}

/** Its path is not enough: an agent's own tools may refuse one outside the workspace. */
async function quoteOrLink(file: Attachment): Promise<ContentBlock> {
  if ((await stat(file.path)).size > MAX_QUOTED_BYTES) return link(file);
  const content = await readFile(file.path);
  if (!isUtf8(content) || content.includes(0)) return link(file);
  const heading = `The attached file ${JSON.stringify(file.name)} holds:`;
  return { type: "text", text: `\n\n${heading}\n${content.toString()}` };
}

function link({ path, name, mimeType }: Attachment): ContentBlock {
  return { type: "resource_link", uri: pathToFileURL(path).href, name, mimeType };
}
