import { Parser } from "htmlparser2";
import mammoth from "mammoth";
import { extractText, getDocumentProxy } from "unpdf";
import type { DocumentFormat, Pages } from "./reader-contract";

const BEFORE_ELEMENT: Record<string, string> = { ul: "\n", ol: "\n", s: "~~" };
const AFTER_ELEMENT: Record<string, string> = { s: "~~", br: "\n", td: "\t", th: "\t", tr: "\n" };
const PARAGRAPH = /^(p|h\d|li|dt|dd)$/;

export const PAGES_OF: Record<DocumentFormat, (bytes: Uint8Array) => Promise<Pages>> = {
  async pdf(bytes) {
    const { text: pages } = await extractText(await getDocumentProxy(bytes, { verbosity: 0 }));
    return { pages, lacksEquations: false };
  },

  /** By way of HTML, because the library's plain text drops footnotes and comments. */
  async docx(bytes) {
    const { value: html, messages } = await mammoth.convertToHtml(
      { buffer: Buffer.from(bytes) },
      {
        styleMap: ["comment-reference => sup"],
        includeEmbeddedStyleMap: false,
        convertImage: mammoth.images.imgElement(() => Promise.resolve({ src: "" })),
      },
    );
    const lacksEquations = messages.some(({ message }) => message.includes("oMath"));
    return { pages: [textOf(html)], lacksEquations };
  },
};

/** A line for each paragraph, and for each row of a table. Struck-out text is marked as in Markdown. */
function textOf(html: string): string {
  let text = "";
  let openCells = 0;
  let linkTarget = "";
  const isCell = (name: string) => name === "td" || name === "th";
  new Parser({
    onopentag(name, { href = "" }) {
      if (isCell(name)) openCells += 1;
      if (name === "a") linkTarget = /^(#|$)/.test(href) ? "" : ` (${href})`;
      text += BEFORE_ELEMENT[name] ?? "";
    },
    ontext: (piece) => (text += piece),
    onclosetag(name) {
      if (isCell(name)) openCells -= 1;
      if (name === "a") text += linkTarget;
      if (PARAGRAPH.test(name)) text += openCells > 0 ? " " : "\n";
      else text += AFTER_ELEMENT[name] ?? "";
    },
  }).end(html);
  return text;
}
