import MarkdownIt from "markdown-it";

const parser = new MarkdownIt("commonmark", { html: false }).disable([
  "heading",
  "lheading",
  "hr",
  "autolink",
  "text_join",
]);
parser.validateLink = () => true;

/** What the server does about a message's text: whom it notifies, and which URLs it would fetch. */
export function activeContent(message: string): { mentions: string[]; urls: string[] } {
  const urls: string[] = [];
  let prose = "";
  let source = "";
  for (const block of parser.parse(message, {})) {
    let inLink = false;
    for (const token of block.children ?? []) {
      // Escapes and character references are decoded, and join the text around them.
      const isText = token.type === "text" || token.type === "text_special";
      prose += isText ? token.content : " ";
      if (token.type.startsWith("link_")) inLink = token.type === "link_open";
      if (token.type === "image") urls.push(String(token.attrGet("src")));
      // A bare URL is found in the source, so an escape or a reference breaks it.
      source += isText && !inLink ? token.markup || token.content : " ";
    }
    prose += " ";
    source += " ";
  }
  urls.push(...(source.match(/[a-z]:\/\/\S+|(?<![a-z0-9])www\d{0,3}\.\w\S*/gi) ?? []));
  const words = prose.split(/[^\p{L}\p{N}_@]/u).map((word) => word.replace(/^_+|_+$/g, ""));
  const mentions = words.filter((word) => /^@[\p{L}\p{N}]/u.test(word));
  return { mentions: mentions.map((word) => word.slice(1).toLowerCase()), urls };
}
