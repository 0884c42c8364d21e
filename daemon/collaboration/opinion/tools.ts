import * as z from "zod";
import { messageOf } from "../../host/errors";
import type { ToolResult, ToolSpec } from "../../protocol/turn";
import type { Files } from "../../repository/files/files";
import { type BrowseTool, browseTools } from "../engine/tools/browse-tools";
import { nextOffsetOf, offset, page } from "../engine/tools/tool";
import { specOf, withoutPlaceholders } from "../engine/tools/toolbox";
import { isDiffInPrompt } from "./prompt";
import type { Work } from "./workspace";

export interface ReadingTools {
  specs: ToolSpec[];
  call(name: string, args: unknown): Promise<ToolResult>;
}

export const NO_TOOLS: ReadingTools = {
  specs: [],
  call: () => Promise.resolve({ text: "You have no tools.", isError: true }),
};

export function readingTools(work: Work, files: Files): ReadingTools {
  const tools: BrowseTool[] = isDiffInPrompt(work)
    ? browseTools
    : [...browseTools, diffRead(work.diff)];

  async function answer(name: string, args: unknown): Promise<string> {
    const tool = tools.find((each) => each.name === name);
    if (!tool) throw new Error("There is no such tool.");
    const input = tool.input.safeParse(withoutPlaceholders(args));
    if (!input.success) throw new Error(z.prettifyError(input.error));
    return tool.browse(input.data, files);
  }

  return {
    specs: tools.map((tool) => specOf(tool)),
    call: (name, args) =>
      answer(name, args).then(
        (text) => ({ text, isError: false, nextOffset: nextOffsetOf(text) }),
        (error: unknown) => ({ text: messageOf(error), isError: true }),
      ),
  };
}

function diffRead(diff: string): BrowseTool<z.ZodObject<{ offset: typeof offset }>> {
  return {
    name: "diff_read",
    effect: "reads",
    description: "Read the diff of the uncommitted work.",
    input: z.strictObject({ offset }),
    browse: (input) => page(diff, input.offset, "diff_read"),
  };
}
