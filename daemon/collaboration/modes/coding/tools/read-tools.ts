import * as z from "zod";
import { type BrowseTool, browseTools } from "../../../engine/tools/browse-tools";
import { type DiskTool, offset, page } from "../../../engine/tools/tool";
import { defineCodeTool, treeToRead, whichTree } from "./code-tool";

function onEitherTree(tool: BrowseTool): DiskTool {
  const { name, description, effect } = tool;
  return defineCodeTool({
    name,
    description,
    effect,
    input: tool.input.extend({ tree: whichTree }),
    act: ({ tree, ...input }, bench) =>
      tool.browse(input, treeToRead(bench, whichTree.parse(tree)).files),
  });
}

const diffRead = defineCodeTool({
  name: "diff_read",
  effect: "reads",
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

export const readTools = [...browseTools.map(onEitherTree), diffRead];
