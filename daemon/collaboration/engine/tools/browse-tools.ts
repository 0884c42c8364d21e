import * as z from "zod";
import type { Files } from "../../../repository/files/files";
import { offset, type ToolHead } from "./tool";

/** Reads a folder of files: a snapshot, or a worktree. */
export interface BrowseTool<Input extends z.ZodObject = z.ZodObject> extends ToolHead<Input> {
  browse(input: z.output<Input>, files: Files): string | Promise<string>;
  /** The file that a call opens, for the record of what stands behind evidence. */
  opens?(input: z.output<Input>): string;
}

function defineBrowseTool<Input extends z.ZodObject>(tool: BrowseTool<Input>): BrowseTool {
  return tool;
}

export const path = z.string().describe("From the root of the repository.");

const selection = {
  glob: z.string().optional().describe("A folder or a glob, such as src or *.py. Default: all."),
  include_ignored: z.boolean().default(false).describe("Also dependencies and build output."),
  offset,
};

function withMore(lines: string[], nextOffset: number | null, whenEmpty: string): string {
  const more = nextOffset === null ? [] : [`[More: call again with offset ${nextOffset}]`];
  return [...lines, ...more].join("\n") || whenEmpty;
}

const fileList = defineBrowseTool({
  name: "file_list",
  effect: "reads",
  description: "List the files of the repository.",
  input: z.strictObject(selection),
  async browse({ include_ignored: includeIgnored, ...request }, files) {
    const { items, nextOffset } = await files.list({ ...request, includeIgnored });
    return withMore(items, nextOffset, "No file matches.");
  },
});

const fileSearch = defineBrowseTool({
  name: "file_search",
  effect: "reads",
  description: "Find the lines that match a JavaScript regular expression.",
  input: z.strictObject({
    pattern: z.string(),
    ignore_case: z.boolean().default(false),
    ...selection,
  }),
  async browse({ include_ignored: includeIgnored, ignore_case: ignoreCase, ...request }, files) {
    const found = await files.search({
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

const fileRead = defineBrowseTool({
  name: "file_read",
  effect: "reads",
  description:
    "Read a file. Each line is shown after its number and a tab, which are not part of it.",
  input: z.strictObject({
    path,
    start_line: z.int().min(1).default(1),
    end_line: z.int().min(1).optional(),
  }),
  opens: (input) => input.path,
  browse(input, files) {
    const range = { startLine: input.start_line, endLine: input.end_line };
    const content = files.read(input.path, range);
    if (content.kind === "binary") return `A binary file of ${content.bytes} bytes.`;

    const lines = content.lines.map((line, index) => `${content.startLine + index}\t${line}`);
    if (content.nextLine !== null) {
      lines.push(`[It has ${content.totalLines} lines: go on with start_line ${content.nextLine}]`);
    }
    return lines.join("\n") || "The file is empty.";
  },
});

export const browseTools = [fileList, fileSearch, fileRead];
