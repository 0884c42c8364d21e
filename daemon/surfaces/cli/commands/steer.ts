import type { Command } from "commander";
import type { Summary } from "../../../protocol/collaboration";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import { standing } from "../../../protocol/wording";
import { addCommand, ID_HELP, type JsonOption, outputFor } from "../command";
import { callDaemon } from "../daemon";
import type { Line } from "../output";
import { userText } from "../parsers";
import { nextStepLines } from "../render/next-step";

const CONTROLS = [
  ["pause", "Hold a run until you continue it."],
  ["continue", "Resume a paused run, or a degraded one with its budget renewed."],
  ["cancel", "End a run for good. It cannot be continued."],
] as const;

export function addSteerCommands(program: Command): void {
  addCommand(
    program,
    "say",
    "Guide both agents. They read it on their next turn, and a review in progress starts again.",
    ['say 3f2a "Leave out anything that needs a paid plan."'],
  )
    .argument("<id>", ID_HELP)
    .argument("<text...>", "the guidance")
    .option("--idempotency-key <key>", "repeating the command with this key says it only once")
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

  addCommand(
    program,
    "decide",
    "Answer an agent's question, or settle a finding or disagreement. It goes on the record, and never stands in for an agent's approval.",
    ['decide 3f2a Q1 "Assume 50 writers."', 'decide 3f2a D1 "Keep both views in the report."'],
  )
    .argument("<id>", ID_HELP)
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

  for (const [name, description] of CONTROLS) {
    addCommand(program, name, description, [`${name} 3f2a`])
      .argument("<id>", ID_HELP)
      .action(async (id: string, options: JsonOption) => {
        const run = await callDaemon(collaborationMethods[name], { id });
        outputFor(options).report(run, stateLines(run));
      });
  }
}

function stateLines(run: Summary): Line[] {
  return [`Collaboration ${run.id}: ${standing(run)}`, ...nextStepLines(run)];
}
