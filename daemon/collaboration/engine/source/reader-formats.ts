import { Parser } from "htmlparser2";
import mammoth from "mammoth";
import { extractText, getDocumentProxy } from "unpdf";
import type { DocumentFormat } from "./reader-contract";

const AFTER_ELEMENT: Record<string, string> = { br: "\n", td: "\t", th: "\t", tr: "\n" };
const PARAGRAPH = /^(p|h\d|li|dt|dd)$/;

export const PAGES_OF: Record<DocumentFormat, (bytes: Uint8Array) => Promise<string[]>> = {
  async pdf(bytes) {
    return (await extractText(await getDocumentProxy(bytes, { verbosity: 0 }))).text;
  },

  /** By way of HTML, because the library's plain text drops footnotes and comments. */
  async docx(bytes) {
    const { value: html } = await mammoth.convertToHtml(
      { buffer: Buffer.from(bytes) },
      {
        styleMap: ["comment-reference => sup"],
        includeEmbeddedStyleMap: false,
        convertImage: mammoth.images.imgElement(() => Promise.resolve({ src: "" })),
      },
    );
    return [textOf(html)];
  },
};

/** A line for each paragraph, and for each row of a table. */
function textOf(html: string): string {
  let text = "";
  let openCells = 0;
  const isCell = (name: string) => name === "td" || name === "th";
  new Parser({
    onopentag(name) {
      if (isCell(name)) openCells += 1;
      if (name === "ul" || name === "ol") text += "\n";
    },
    ontext: (piece) => (text += piece),
    onclosetag(name) {
      if (isCell(name)) openCells -= 1;
      if (PARAGRAPH.test(name)) text += openCells > 0 ? " " : "\n";
      else text += AFTER_ELEMENT[name] ?? "";
    },
  }).end(html);
  return text;
}
