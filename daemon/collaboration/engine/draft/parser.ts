import MarkdownIt from "markdown-it";

const lastClosers = new WeakMap<object, number>();

/** It gives the same tokens as the library's own, but is quick on brackets that are never closed. */
export function createParser() {
  const parser = new MarkdownIt({ html: true });
  parser.inline.ruler.before("link", "unclosed_bracket", (state, silent) => {
    const { src, pos } = state;
    if (src[pos] !== "[" && src[pos] !== "!") return false;
    const lastCloser = lastClosers.get(state) ?? src.lastIndexOf("]");
    lastClosers.set(state, lastCloser);
    if (lastCloser > pos) return false;

    if (!silent) state.pending += src.charAt(pos);
    state.pos += 1;
    return true;
  });
  return parser;
}
