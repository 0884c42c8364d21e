import { z } from "zod";
import { offset, page } from "../../tools/tool";
import { defineCodeTool, path, treeToRead, whichTree } from "./code-tool";

const selection = {
  glob: z.string().optional().describe("A folder or a glob, such as src or *.py. Default: all."),
  include_ignored: z.boolean().default(false).describe("Also dependencies and build output."),
  tree: whichTree,
  offset,
};

function withMore(lines: string[], nextOffset: number | null, whenEmpty: string): string {
  const more = nextOffset === null ? [] : [`[More: call again with offset ${nextOffset}]`];
  return [...lines, ...more].join("\n") || whenEmpty;
}

const fileList = defineCodeTool({
  name: "file_list",
  description: "List the files of a worktree.",
  input: z.strictObject(selection),
  async act({ tree, include_ignored: includeIgnored, ...request }, bench) {
    const { files } = treeToRead(bench, tree);
    const { items, nextOffset } = await files.list({ ...request, includeIgnored });
    return withMore(items, nextOffset, "No file matches.");
  },
});

const fileSearch = defineCodeTool({
  name: "file_search",
  description: "Find the lines that match a JavaScript regular expression.",
  input: z.strictObject({
    pattern: z.string(),
    ignore_case: z.boolean().default(false),
    ...selection,
  }),
  async act({ tree, include_ignored: includeIgnored, ignore_case: ignoreCase, ...request }, bench) {
    const found = await treeToRead(bench, tree).files.search({
      ...request,
      includeIgnored,
      ignoreCase,
    });
    const lines = found.items.map((match) => `${match.path}:${match.line}: ${match.text}`);
    if (found.stoppedAt !== null)
      lines.push(`[Time ran out at ${found.stoppedAt}: narrow the glob]`);
    if (found.skipped > 0)
      lines.push(`[${found.skipped} large or special files were not searched]`);
    return withMore(lines, found.nextOffset, "No line matches.");
  },
});

const fileRead = defineCodeTool({
  name: "file_read",
  description:
    "Read a file. Each line is shown after its number and a tab, which are not part of it.",
  input: z.strictObject({
    path,
    start_line: z.int().min(1).default(1),
    end_line: z.int().min(1).optional(),
    tree: whichTree,
  }),
  act(input, bench) {
    const range = { startLine: input.start_line, endLine: input.end_line };
    const content = treeToRead(bench, input.tree).files.read(input.path, range);
    if (content.kind === "binary") return `A binary file of ${content.bytes} bytes.`;

    const lines = content.lines.map((line, index) => `${content.startLine + index}\t${line}`);
    if (content.nextLine !== null) {
      lines.push(`[It has ${content.totalLines} lines: go on with start_line ${content.nextLine}]`);
    }
    return lines.join("\n") || "The file is empty.";
  },
});

const diffRead = defineCodeTool({
  name: "diff_read",
  description: "The diff between the base commit and a worktree as it is now.",
  input: z.strictObject({
    tree: whichTree,
    paths: z.array(z.string().min(1)).max(100).default([]).describe("Only these files or folders."),
    offset,
  }),
  async act(input, bench) {
    const { commits, base } = bench.workspace;
    const { commit } = await treeToRead(bench, input.tree).snapshot();
    const diff = await commits.diff(base, commit, input.paths);
    return page(diff || "Nothing differs from the base.", input.offset, "diff_read");
  },
});

export const readTools = [fileList, fileSearch, fileRead, diffRead];
