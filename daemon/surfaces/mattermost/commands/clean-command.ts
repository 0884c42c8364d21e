import { codingMethods } from "../../../protocol/coding-api";
import { excerpt } from "../../../present/plain-text";
import { parseParams } from "../../../client/rpc";
import { type Cleaned, CLEANING_OUTCOMES, cleaningInWords } from "../../../present/upkeep-wording";
import { durationMs } from "../../options/parsers";
import type { Context } from "../context";
import { code, paragraphs } from "../text/format";
import type { ChatCommand } from "./command";
import { readOptions } from "./options";

const OPTIONS = { adopted: "flag", "older-than": durationMs, "dry-run": "flag" } as const;

/** It cannot force, since whoever is away cannot look at what would be lost. */
export function cleanCommand({ runs }: Context): ChatCommand {
  return {
    name: "clean",
    usage: "[ID] [--adopted] [--older-than 30d] [--dry-run]",
    summary: "Remove the worktrees of finished runs. Their results stay.",
    async run({ args }) {
      const { options, text } = readOptions(args, OPTIONS);
      const selection = parseParams(codingMethods.cleanMany, {
        id: text.replaceAll("`", "") || undefined,
        adopted: options.adopted,
        olderThanMs: options["older-than"],
        dryRun: options["dry-run"],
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
