import { findingIds } from "../../../present/options/parsers";
import type { Context } from "../context";
import type { Values } from "./options";
import { allowedRepository } from "./repository";

/** What is taken for an id where a goal's first word could stand too. */
const ID_AMONG_WORDS = /^(?:(?=.*\d)[\da-f]{4,}|[\da-f]{8,})[:,]?$/i;

/** `completedHere` is the run that the thread has ended with, for which `--from` needs no id. */
export function followUpOptions(completedHere: string | undefined) {
  return { from: completedHere === undefined ? String : ID_AMONG_WORDS, finding: findingIds };
}

export function runToFollow(
  { from, finding }: Values<ReturnType<typeof followUpOptions>>,
  completedHere: string | undefined,
): string | undefined {
  if (typeof from === "string") return from.replace(/[:,]$/, "");
  return from || finding ? completedHere : undefined;
}

/** Naming a run is no way around the rule on repositories. */
export async function requireAllowedRun(context: Context, agent: string, id: string) {
  const run = await context.collaborations.summary({ id });
  if (run.repository !== null) await allowedRepository(context, agent, run.repository);
  return run;
}
