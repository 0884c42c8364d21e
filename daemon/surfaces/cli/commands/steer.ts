import type { Command } from "commander";
import { userText } from "../../../present/options/parsers";
import { COMMAND_OPTIONS, SAVE } from "../../../present/options/table";
import { standing } from "../../../present/wording";
import { codingMethods } from "../../../protocol/coding-api";
import type { Summary } from "../../../protocol/collaboration";
import { collaborationMethods, CONTROLS } from "../../../protocol/collaboration-api";
import { addForRun, type JsonOption, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { addOptions, givenParams } from "../options";
import type { Line } from "../output";
import { nextStepLines } from "../render/next-step";

export function addSteerCommands(program: Command): void {
  addForRun(
    program,
    "say",
    "Guide both agents. They read it on their next turn, and a review in progress starts again.",
    ['say 3f2a "Leave out anything that needs a paid plan."'],
  )
    .argument("<text...>", "the guidance")
    .option(
      "--idempotency-key <key>",
      "any text; repeating the command with the same key sends no second message",
    )
    .action(
      async (id: string, words: string[], options: JsonOption & { idempotencyKey?: string }) => {
        const request = {
          id,
          text: userText("guidance", words.join(" ")),
          idempotencyKey: options.idempotencyKey,
        };
        const message = await callDaemon(collaborationMethods.say, request);
        outputFor(options).report(message, [
          `Stored as ${message.id}. Both agents read it on their next turn.`,
        ]);
      },
    );

  addForRun(
    program,
    "decide",
    "Answer an agent's question, or settle a finding or disagreement. Your decision is recorded, and both agents must still approve the result.",
    ['decide 3f2a Q1 "Assume 50 writers."', 'decide 3f2a D1 "Keep both views in the report."'],
  )
    .argument("<item>", "an open item, such as Q1, F2 or D1")
    .argument("<text...>", "your answer or decision")
    .action(async (id: string, item: string, words: string[], options: JsonOption) => {
      const run = await callDaemon(collaborationMethods.decide, {
        id,
        item,
        text: userText("decision", words.join(" ")),
      });
      outputFor(options).report(run, [`Your decision on ${item} is recorded.`, ...stateLines(run)]);
    });

  const commands = addForRun(
    program,
    "commands",
    "Change how a coding run is installed, built or tested. The run must be waiting, paused or degraded.",
    ['commands 3f2a --test-command "npm run test:unit" --save'],
  );
  addOptions(commands, [...COMMAND_OPTIONS, SAVE]).action(
    async (id: string, options: JsonOption) => {
      const request = { id, ...givenParams([...COMMAND_OPTIONS, SAVE], options) };
      const run = await callDaemon(codingMethods.setCommands, request);
      outputFor(options).report(run, ["The commands are set.", ...stateLines(run)]);
    },
  );

  for (const name of CONTROLS) {
    addForRun(program, name, collaborationMethods[name].description, [`${name} 3f2a`]).action(
      async (id: string, options: JsonOption) => {
        const run = await callDaemon(collaborationMethods[name], { id });
        outputFor(options).report(run, stateLines(run));
      },
    );
  }
}

function stateLines(run: Summary): Line[] {
  return [`Collaboration ${run.id}: ${standing(run)}`, ...nextStepLines(run)];
}
