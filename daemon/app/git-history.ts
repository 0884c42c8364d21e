import { homedir } from "node:os";
import { isAbsolute, posix } from "node:path";
import * as z from "zod";
import { isInside, realPath } from "../host/locations";
import type { ToolResult, ToolSpec } from "../protocol/turn";
import { Git } from "../repository/git/git";

const PAGE_CHARS = 40_000;
/** With these, no setting of the repository starts a program or shows what lies outside the folder. */
const INERT_DIFF = [
  "--no-ext-diff",
  "--no-textconv",
  "--no-color",
  "--relative",
  "--submodule=short",
];

const inputSchema = z.strictObject({
  revisions: z
    .string()
    .regex(/^\w[\w./~^@{}-]*$/, "Give a branch, a tag, a commit or a range such as main..HEAD.")
    .default("HEAD")
    .describe("A branch, a tag, a commit or a range such as main..HEAD."),
  path: z.string().default(".").describe("Only the commits that change this file or folder."),
  since: z.string().optional().describe('Such as "midnight", "2 weeks ago" or "2027-01-05".'),
  limit: z.int().min(1).max(500).default(30).describe("How many commits, newest first."),
  patch: z.boolean().default(false).describe("Show each change in full."),
  offset: z.int().min(0).default(0).describe("Where to go on in a long answer."),
});

const tool: ToolSpec = {
  name: "git_log",
  description: "The Git history of the working directory: commits, their files and their changes.",
  inputSchema: z.toJSONSchema(inputSchema, { io: "input", target: "draft-7" }),
  annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
};

async function call(workspace: string, args: unknown): Promise<ToolResult> {
  const input = inputSchema.safeParse(args);
  if (!input.success) return refusal(z.prettifyError(input.error));
  const { revisions, path, since, limit, patch, offset } = input.data;
  if (isAbsolute(path) || posix.normalize(path.replaceAll("\\", "/")).split("/")[0] === "..") {
    return refusal("Give a path that is relative to the working directory, and inside it.");
  }
  const git = new Git(workspace);
  const root = await git.ask(["rev-parse", "--show-toplevel"]);
  // A repository of the whole home folder is not the workspace's, and may hold credentials.
  if (!root || isInside(realPath(homedir()), realPath(root))) {
    return refusal("The working directory is not in a project's Git repository.");
  }

  const { exitCode, stdout, stderr } = await git.attempt(
    [
      ...["log", "--pretty=medium", "--date=iso", "--no-show-signature", "--stat", ...INERT_DIFF],
      ...[`--max-count=${limit}`, ...(since ? [`--since=${since}`] : []), ...(patch ? ["-p"] : [])],
      ...["--end-of-options", revisions, "--", path],
    ],
    { config: ["log.follow=false"] },
  );
  return exitCode === 0
    ? pageOf(stdout.toString() || "No commit matches.", offset)
    : refusal(stderr);
}

function pageOf(text: string, offset: number): ToolResult {
  const end = offset + PAGE_CHARS;
  if (end >= text.length) return { text: text.slice(offset), isError: false };
  const more = `[There is more: call again with offset ${end}.]`;
  return { text: `${text.slice(offset, end)}\n${more}`, isError: false, nextOffset: end };
}

function refusal(text: string): ToolResult {
  return { text, isError: true };
}

/** The tool through which an agent in a conversation reads its workspace's history. */
export const gitHistory = { tool, call };
