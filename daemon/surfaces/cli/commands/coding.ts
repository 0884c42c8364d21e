import { resolve } from "node:path";
import type { Command } from "commander";
import { usersVariables } from "../../../host/variables";
import { commandInWords, readableDiff } from "../../../present/coding-wording";
import { ADOPT_OPTIONS } from "../../../present/options/table";
import { codingMethods } from "../../../protocol/coding-api";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import { addForRun, EXIT, type JsonOption, outputFor } from "../command";
import { callDaemon, withDaemon } from "../daemon";
import { addOptions, givenParams, terminalPath } from "../options";
import { adoptionLines } from "../render/code";

export function addCodingCommands(program: Command): void {
  addForRun(program, "diff", "Show the code that a run changed, or that it reviewed.", [
    "diff 3f2a",
    "diff 3f2a src/totals.ts test",
  ])
    .argument("[paths...]", "only these files and folders, from the repository's root")
    .action(diff);

  const command = addForRun(
    program,
    "adopt",
    "Bring an approved change to your repository, by default as one commit of yours on a new branch.",
    ["adopt 3f2a", "adopt 3f2a --merge", "adopt 3f2a --pr", "adopt 3f2a --undo"],
  );
  addOptions(command, ADOPT_OPTIONS).action(adopt);
}

async function diff(id: string, paths: string[], options: JsonOption): Promise<void> {
  const output = outputFor(options);
  const found = await callDaemon(codingMethods.diff, { id, paths });
  if (found.diff === "") output.warn(["No file differs from the base there."]);
  output.document(readableDiff(found.diff));
  output.report(found, []);
}

function adopt(prefix: string, options: JsonOption & { patch?: string; conflicts?: boolean }) {
  const { patch, conflicts } = options;
  const output = outputFor(options);
  return withDaemon(async (daemon) => {
    const { id, repository } = await daemon.call(collaborationMethods.summary, { id: prefix });
    await daemon.subscribe({ topic: "trial", subject: id }, ({ topic, payload }) => {
      if (topic !== "trial" || payload.type !== "started") return;
      output.print([`${commandInWords(payload)}: ${payload.command}`]);
    });
    const adoption = await daemon.call(codingMethods.adopt, {
      id,
      ...givenParams(ADOPT_OPTIONS, options),
      ...(patch !== undefined && { as: "patch", file: resolve(patch) }),
      ...(conflicts && { as: "apply" }),
      environment: { ...usersVariables(process.env), PATH: terminalPath() },
    });
    const elsewhere = repository === null || repository === resolve() ? undefined : repository;
    output.report(adoption, adoptionLines(adoption, id, elsewhere));
    const isUnfinished = adoption.as === "apply" && adoption.conflicts && !adoption.undoneAt;
    if (isUnfinished) process.exitCode = EXIT.failure;
  });
}
