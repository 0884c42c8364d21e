import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import MarkdownIt from "markdown-it";

const parser = new MarkdownIt({ html: true });

/** The targets of all links and images. */
export function targetsIn(markdown: string): string[] {
  const tokens = parser.parse(markdown, {}).flatMap(({ children }) => children ?? []);
  return tokens.flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []).map(String);
}

/** As GitHub and VS Code's preview make them from headings. */
function anchorsIn(markdown: string): string[] {
  const tokens = parser.parse(markdown, {});
  return tokens
    .filter((_, index) => tokens[index - 1]?.type === "heading_open")
    .map(({ content }) => content.toLowerCase().replace(/[^\w -]/g, ""))
    .map((heading) => heading.replaceAll(" ", "-"));
}

export function manualPages(root: string): string[] {
  const names = readdirSync(join(root, "docs"), { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(".md")).map((name) => join("docs", name));
}

/** Each relative link in these pages that leads to no file or heading under the root. */
export function deadLinks(root: string, pages: string[]): string[] {
  const anchors = new Map<string, string[]>();
  function resolves(page: string, target: string): boolean {
    const [path, anchor] = target.split("#");
    const file = path ? join(root, dirname(page), path) : join(root, page);
    if (relative(root, file).startsWith("..") || !existsSync(file)) return false;
    if (anchor === undefined) return true;
    if (!anchors.has(file)) anchors.set(file, anchorsIn(readFileSync(file, "utf8")));
    return anchors.get(file)!.includes(anchor);
  }
  return pages.flatMap((page) =>
    targetsIn(readFileSync(join(root, page), "utf8"))
      .filter((target) => !/^https?:/.test(target) && !resolves(page, target))
      .map((target) => `${page}: ${target}`),
  );
}
