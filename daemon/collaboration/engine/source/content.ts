import { extname } from "node:path";
import { imageDimensionsFromData } from "image-dimensions";
import { decodeIfText, decodeText } from "../../../host/text";
import { nameSome } from "../../../present/plain-text";
import type { SourceFile } from "../state/records";
import type { DocumentReader } from "./documents";
import { megabytes, SOURCE_LIMITS, Unusable } from "./limits";
import { documentFormatSchema } from "./reader-contract";

/** Those that every provider takes. */
const IMAGE_FORMATS = ["png", "jpeg", "gif", "webp"];
const IMAGE_NAME = /\.(png|jpe?g|gif|webp|heic|heif|avif|bmp|tiff?)$/i;
const OTHER_OFFICE_NAME = /\.(docm|dotx?|odt|pages|pptx?|odp|xlsx?|ods|numbers)$/i;

export interface LoadedSource extends Pick<SourceFile, "name" | "mimeType" | "omissions"> {
  bytes: Uint8Array;
  /** Set for a PDF or a Word file. */
  documentText?: string;
}

/** Looks only at the name and the size, so that a huge file is never read. */
export function requireWorthReading(name: string, size: number): void {
  if (/\.doc$/i.test(name)) {
    throw new Unusable("is in Word's old .doc format", "Save it as .docx or PDF.");
  }
  if (OTHER_OFFICE_NAME.test(name)) {
    throw new Unusable("is in a format that is not read", "Export it as PDF, .docx or CSV.");
  }
  if (IMAGE_NAME.test(name)) requireImageSize(size);
  const limit = documentFormatOf(name) ? SOURCE_LIMITS.documentBytes : SOURCE_LIMITS.textBytes;
  if (size > limit) {
    throw new Unusable(`is larger than ${megabytes(limit)}`, "Supply the part that matters.");
  }
}

/** Throws Unusable unless it is an image, a document or text. */
export async function toSource(
  name: string,
  bytes: Buffer,
  documents: DocumentReader,
): Promise<LoadedSource> {
  const format = documentFormatOf(name);
  if (format) {
    const { text, pagesWithoutText, lacksEquations } = await documents.read(name, format, bytes);
    const omissions = pageOmissions(name, pagesWithoutText);
    if (lacksEquations) omissions.push(`The agents do not see the equations in ${name}.`);
    return { name, bytes, documentText: text, omissions };
  }
  if (!IMAGE_NAME.test(name) && decodeIfText(bytes) !== undefined) return { name, bytes };
  return { name, bytes, mimeType: imageTypeOf(name, bytes) };
}

/** What the agents can read and quote. An image has none. */
export function textOf({ bytes, mimeType, documentText }: LoadedSource): string {
  return mimeType ? "" : (documentText ?? decodeText(bytes));
}

function documentFormatOf(name: string) {
  return documentFormatSchema.safeParse(extname(name).slice(1).toLowerCase()).data;
}

function pageOmissions(name: string, pages: number[]): string[] {
  if (pages.length === 0) return [];
  const which = `${pages.length === 1 ? "page" : "pages"} ${nameSome(pages.map(String))}`;
  return [`The agents see nothing of ${which} of ${name} (no text: blank, or a scan).`];
}

/** By its content, since a provider refuses a JPEG that is sent as a PNG. */
function imageTypeOf(name: string, bytes: Buffer): string {
  const image = imageDimensionsFromData(bytes);
  if (!image && !IMAGE_NAME.test(name)) {
    throw new Unusable(
      "is not UTF-8 text, an image, a .pdf or a .docx file",
      "If it is text in another encoding, such as Windows-1252, or holds NUL bytes, save it as plain UTF-8.",
    );
  }
  if (!image || !IMAGE_FORMATS.includes(image.type)) {
    throw new Unusable("is damaged, or is not a PNG, JPEG, GIF or WebP image", "Save it as PNG.");
  }
  requireImageSize(bytes.length);
  if (Math.max(image.width, image.height) > SOURCE_LIMITS.imagePixels) {
    const problem = `is an image of more than ${SOURCE_LIMITS.imagePixels} pixels on a side`;
    throw new Unusable(problem, "Crop it, or scale it down.");
  }
  return `image/${image.type}`;
}

function requireImageSize(size: number): void {
  if (size <= SOURCE_LIMITS.imageBytes) return;
  const problem = `is an image of more than ${megabytes(SOURCE_LIMITS.imageBytes)}`;
  throw new Unusable(problem, "Crop it, or save it as JPEG.");
}
