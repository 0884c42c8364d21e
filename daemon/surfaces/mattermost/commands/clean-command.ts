import { CLEAN_OPTIONS } from "../../../present/options/table";
import { codingMethods } from "../../../protocol/coding-api";
import { excerpt } from "../../../present/plain-text";
import { parseParams } from "../../../client/rpc";
import { type Cleaned, CLEANING_OUTCOMES, cleaningInWords } from "../../../present/upkeep-wording";
import type { Context } from "../context";
import { code, paragraphs } from "../text/format";
import type { ChatCommand } from "./command";
import { paramsIn, readOptions, specsOf } from "./options";

/** It cannot force, since whoever is away cannot look at what would be lost. */
export function cleanCommand({ runs }: Context): ChatCommand {
  return {
    name: "clean",
    usage: "[ID] [--adopted] [--older-than 30d] [--dry-run]",
    summary: "Remove the worktrees of finished runs. Their results stay.",
    async run({ args }) {
      const { options, text } = readOptions(args, specsOf(CLEAN_OPTIONS));
      const selection = parseParams(codingMethods.cleanMany, {
        id: text.replaceAll("`", "") || undefined,
        ...paramsIn(CLEAN_OPTIONS, options),
      });
      const cleaned = await runs.codingHandlers.cleanMany(selection);
      return paragraphs(cleaned.runs.map(entryText).join("\n"), cleaningInWords(cleaned));
    },
  };
}

function entryText({ id, goal, outcome, problem }: Cleaned["runs"][number]): string {
  const entry = `- ${CLEANING_OUTCOMES[outcome]} ${code(id)}: ${code(excerpt(goal, 60))}`;
  return problem === null ? entry : `${entry} · ${code(problem)}`;
}
