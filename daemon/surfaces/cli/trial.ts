import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import { commandInWords, outcomeInWords } from "../../present/coding-wording";
import { COMMAND_OPTIONS } from "../../present/options/table";
import { duration } from "../../present/wording";
import { yesOrNo } from "../../present/yes-or-no";
import type { Trial, TrialEvent } from "../../protocol/coding";
import { codingMethods } from "../../protocol/coding-api";
import { EXIT, type JsonOption, outputFor } from "./command";
import { withDaemon } from "./daemon";
import { givenParams, terminalPath } from "./options";
import type { Line, Output } from "./output";
import { progressLine } from "./render/code";
import { table } from "./render/table";

export interface TrialOptions extends JsonOption {
  repository?: string;
  save?: boolean;
}

/** `doctor --repository`. */
export function tryRepository(folder: string, options: TrialOptions): Promise<void> {
  const output = outputFor(options);
  return withDaemon(async (daemon) => {
    const subject = randomUUID();
    await daemon.subscribe({ topic: "trial", subject }, (event) => {
      if (event.topic === "trial") output.print(eventLines(event.payload));
    });
    const request = { repository: resolve(folder), searchPath: terminalPath(), subject };
    const given = givenParams(COMMAND_OPTIONS, options);
    const trial = await daemon.call(codingMethods.trial, { ...request, ...given });
    output.print(["", ...trial.notes.map((note) => `Note: ${note}`), ...verdictLines(trial)]);
    if (!trial.ok) process.exitCode = EXIT.failure;

    const isSaved = trial.testFrom === "from the config" && Object.keys(given).length === 0;
    const wantsSaving = trial.ok && !isSaved && (options.save ?? (await offerToSave(output)));
    const { folder: project, commands } = trial;
    const saved = wantsSaving
      ? await daemon.call(codingMethods.saveCommands, { folder: project, commands })
      : null;
    output.report(
      { ...trial, savedIn: saved?.file ?? null },
      saved ? [`Saved in ${saved.file}.`] : [],
    );
  });
}

function eventLines(event: TrialEvent): Line[] {
  switch (event.type) {
    case "planned": {
      const { setup, build, test, checks } = event.commands;
      const rows = [
        ["folder", event.folder],
        ["set-up", setup ?? "none"],
        ...(build ? [["build", build]] : []),
        ["tests", test === "" ? "none found" : `${test} (${event.testFrom})`],
        ...Object.entries(checks).map(([name, command]) => [`check ${name}`, command]),
      ];
      return [...table(rows), ""];
    }
    case "started":
      return [`${commandInWords(event)}: ${event.command}`];
    case "output":
      return [progressLine(event.line)];
    case "ended":
      return [
        ...(event.tail === "" ? [] : [{ quote: event.tail }, `  The whole log: ${event.logFile}`]),
        `  ${outcomeInWords(event)} (${duration(event.durationMs)})`,
      ];
  }
}

function verdictLines({ problem }: Trial): Line[] {
  if (problem === null) return ["It works: a coding run can install and test this project."];
  return ["It does not pass yet.", { quote: problem }];
}

async function offerToSave(output: Output): Promise<boolean> {
  if (output.json || !process.stdin.isTTY) {
    output.print(["To keep these commands for later runs, add --save."]);
    return false;
  }
  const reader = createInterface({ input: process.stdin, terminal: false });
  const endOfInput = new Promise<string>((answer) => reader.once("close", () => answer("no")));
  try {
    for (;;) {
      output.warn(["Save these commands for later runs? [y]es or [n]o:"]);
      const answer = yesOrNo(await Promise.race([endOfInput, reader.question("")]));
      if (answer !== undefined) return answer;
    }
  } finally {
    reader.close();
  }
}
