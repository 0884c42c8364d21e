import { Parser } from "htmlparser2";
import MarkdownIt from "markdown-it";

const markdownIt = new MarkdownIt({ html: true });

type Token = ReturnType<typeof markdownIt.parse>[number];

/** A browser does not draw their text, or strikes it out. */
const HIDING_ELEMENTS = [
  ...["script", "style", "template", "title", "noscript", "noembed", "noframes", "rp"],
  ...["iframe", "object", "video", "audio", "canvas", "svg", "math", "meter", "progress"],
  ...["dialog", "select", "datalist", "textarea", "s", "del", "strike"],
];
/** Each can hide text, by itself or through a style sheet. */
const HIDING_ATTRIBUTES = ["hidden", "popover", "style", "class", "color", "size"];

interface Element {
  name: string;
  attributes: Record<string, string>;
}

/** How to read a page. */
interface Reading {
  /** Whether an element leaves out its own text or, if a child is given, all that is in that. */
  leavesOut(element: Element, child?: Element): boolean;
  /** What stands for the start and the end of a link. */
  linkMarks: [string, string];
}

/** Only what every reader is shown without a click. */
export const SHOWN: Reading = {
  leavesOut: hides,
  linkMarks: ["", ""],
};

/** All prose that some reader may come upon: viewers differ in what they hide. */
export const PROSE: Reading = {
  leavesOut: ({ name }) => name === "code",
  linkMarks: ["[", "]"],
};

function hides({ name, attributes }: Element, child?: Element): boolean {
  if (name === "details" && !("open" in attributes) && child?.name !== "summary") return true;
  return HIDING_ELEMENTS.includes(name) || HIDING_ATTRIBUTES.some((key) => key in attributes);
}

/** The text of each token once it is rendered. An HTML element may stay open across many. */
export function renderedTexts(tokens: Token[], reading: Reading): string[] {
  const open: (Element & { isLeftOut: boolean })[] = [];
  const isLeftOutHere = (child?: Element) => {
    const parent = open.at(-1);
    return parent !== undefined && (parent.isLeftOut || reading.leavesOut(parent, child));
  };
  let text = "";
  const add = (piece: string) => {
    if (!isLeftOutHere()) text += piece;
  };
  const [linkStart, linkEnd] = reading.linkMarks;
  const page = new Parser({
    onopentag(name, attributes) {
      open.push({ name, attributes, isLeftOut: isLeftOutHere({ name, attributes }) });
      if (name === "a") add(linkStart);
    },
    ontext: add,
    onclosetag(name) {
      if (name === "a") add(linkEnd);
      open.pop();
    },
  });

  return tokens.map((token) => {
    text = "";
    page.write(htmlOf(token));
    return text;
  });
}

/** Without the attributes that Markdown itself gives to code and table cells, which hide nothing. */
function htmlOf(token: Token): string {
  const plain = Object.assign(Object.create(token) as Token, { attrs: null, info: "" });
  return markdownIt.renderer.render([plain], markdownIt.options, {});
}
