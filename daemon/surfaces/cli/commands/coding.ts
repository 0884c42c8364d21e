import { resolve } from "node:path";
import { type Command, Option } from "commander";
import type { DaemonClient } from "../../../protocol/client";
import { codingMethods } from "../../../protocol/coding-api";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import { BridgeError, messageOf } from "../../../protocol/errors";
import type { ResultOf } from "../../../protocol/method";
import { addCommand, EXIT, ID_HELP, type JsonOption, outputFor } from "../command";
import { callDaemon, withDaemon } from "../daemon";
import { adoptionLines } from "../render/code";

interface AdoptOptions extends JsonOption {
  branch?: string;
  merge?: boolean;
  apply?: boolean;
  patch?: string;
  message?: string;
  unapproved?: boolean;
}

interface CleanOptions extends JsonOption {
  force?: boolean;
}

type Cleaned = ResultOf<typeof codingMethods.clean>;

export function addCodingCommands(program: Command): void {
  addCommand(
    program,
    "adopt",
    "Bring an approved change to your repository, by default as one commit of yours on a new branch.",
    ["adopt 3f2a", "adopt 3f2a --merge", "adopt 3f2a --patch fix.patch"],
  )
    .argument("<id>", ID_HELP)
    .option("--branch <name>", "the new branch (default: agent-bridge/ID)")
    .addOption(
      new Option("--merge", "merge the agents' commits into your branch").conflicts("branch"),
    )
    .addOption(
      new Option("--patch <file>", "write a patch").conflicts(["branch", "merge", "message"]),
    )
    .addOption(
      new Option("--apply", "change your working files, with no commit").conflicts([
        "branch",
        "merge",
        "patch",
        "message",
      ]),
    )
    .option("--message <text>", "the commit message (default: the agents' description)")
    .option("--unapproved", "take the change although both agents have not approved it")
    .action(adopt);

  addCommand(
    program,
    "clean",
    "Remove a finished run's worktrees. Its result and any unmerged work stay in your repository as refs.",
    ["clean 3f2a", "clean"],
  )
    .argument("[id]", `${ID_HELP} (default: every finished coding run)`)
    .option("--force", "also remove files that no commit can hold; needs an id")
    .action((id: string | undefined, options: CleanOptions) =>
      id === undefined ? cleanAll(options) : cleanOne(id, options),
    );
}

async function cleanOne(id: string, options: CleanOptions): Promise<void> {
  const cleaned = await callDaemon(codingMethods.clean, { id, force: options.force });
  outputFor(options).report(cleaned, ["The worktrees are removed.", ...keptLines(cleaned)]);
}

/** One run that refuses does not hold up the others. */
async function cleanAll(options: CleanOptions): Promise<void> {
  if (options.force) {
    throw new BridgeError(
      "invalid_input",
      "--force may destroy work, so name the run: clean ID --force.",
    );
  }
  const cleaned: (Cleaned & { id: string })[] = [];
  const refused: { id: string; message: string }[] = [];
  await withDaemon(async (daemon) => {
    for await (const id of finishedWithWorktrees(daemon)) {
      await daemon.call(codingMethods.clean, { id }).then(
        (result) => cleaned.push({ id, ...result }),
        (error: unknown) => refused.push({ id, message: messageOf(error) }),
      );
    }
  });
  const lines = [
    ...cleaned.flatMap((run) => [`${run.id}: the worktrees are removed.`, ...keptLines(run)]),
    ...refused.map(({ id, message }) => `${id}: ${message}`),
  ];
  const nothing = ["No finished run has worktrees."];
  outputFor(options).report({ cleaned, refused }, lines.length > 0 ? lines : nothing);
  if (refused.length > 0) process.exitCode = EXIT.failure;
}

async function* finishedWithWorktrees(daemon: DaemonClient): AsyncGenerator<string> {
  let cursor: string | undefined;
  do {
    const page = await daemon.call(collaborationMethods.list, { cursor });
    for (const { id, mode, status } of page.collaborations) {
      const isFinished = status === "completed" || status === "cancelled";
      if (mode !== "collaborative_coding" || !isFinished) continue;
      const { code } = await daemon.call(collaborationMethods.get, { id });
      if (code?.worktrees.length) yield id;
    }
    cursor = page.nextCursor ?? undefined;
  } while (cursor !== undefined);
}

function keptLines({ kept }: Cleaned): string[] {
  return kept.map(({ ref, commit }) => `Kept ${commit.slice(0, 10)} as ${ref}`);
}

function methodOf({ branch, message, patch, merge, apply }: AdoptOptions) {
  if (patch !== undefined) return { as: "patch", file: resolve(patch) } as const;
  if (apply) return { as: "apply" } as const;
  return { as: merge ? "merge" : "commit", branch, message } as const;
}

async function adopt(id: string, options: AdoptOptions): Promise<void> {
  const request = { id, ...methodOf(options), allowUnapproved: options.unapproved };
  const adoption = await callDaemon(codingMethods.adopt, request);
  outputFor(options).report(adoption, adoptionLines(adoption));
}
