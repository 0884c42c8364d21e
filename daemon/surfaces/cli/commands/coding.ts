import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { codingMethods } from "../../../protocol/coding-api";
import { addCommand, ID_HELP, type JsonOption, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { adoptionLines } from "../render/code";

interface AdoptOptions extends JsonOption {
  branch?: string;
  merge?: boolean;
  apply?: boolean;
  patch?: string;
  message?: string;
  unapproved?: boolean;
  withUncommitted?: boolean;
}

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
    .addOption(
      new Option(
        "--with-uncommitted",
        "put your uncommitted work on the new branch too, as a commit of its own",
      ).conflicts(["merge", "patch", "apply"]),
    )
    .option("--unapproved", "take the change although both agents have not approved it")
    .action(adopt);
}

function methodOf({ branch, message, patch, merge, apply }: AdoptOptions) {
  if (patch !== undefined) return { as: "patch", file: resolve(patch) } as const;
  if (apply) return { as: "apply" } as const;
  return { as: merge ? "merge" : "commit", branch, message } as const;
}

async function adopt(id: string, options: AdoptOptions): Promise<void> {
  const { unapproved: allowUnapproved, withUncommitted } = options;
  const request = { id, ...methodOf(options), allowUnapproved, withUncommitted };
  const adoption = await callDaemon(codingMethods.adopt, request);
  outputFor(options).report(adoption, adoptionLines(adoption));
}
