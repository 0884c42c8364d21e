import { basename, dirname } from "node:path";
import { excerpt } from "../../daemon/present/plain-text";
import type { Summary } from "../../daemon/protocol/collaboration";

const TITLE_CHARACTERS = 60;
/** A sentence that is shorter than this, such as "Hello.", says too little to stand for the rest. */
const FIRST_SENTENCE = /^.{20,}?[.?!](?= )/;

/** "Scripted" comes first, since a narrow sidebar cuts off the end of a row. */
export function runTitle({ goal, scripted }: Pick<Summary, "goal" | "scripted">): string {
  const title = shortTitle(goal);
  return scripted && !title.startsWith("Scripted ") ? `Scripted: ${title}` : title;
}

/** The first line that has words, or as much of it as makes a title. */
export function shortTitle(goal: string, maxCharacters = TITLE_CHARACTERS): string {
  const line = /^(?! *(?:```|~~~)).*[\p{L}\p{N}].*/mu.exec(goal)?.[0] ?? goal;
  const title = excerpt(line.replace(/^\s*(#+|[-*>]) /, ""), maxCharacters);
  if (!title.endsWith("…")) return title;
  return FIRST_SENTENCE.exec(title)?.[0] ?? title.replace(/,? \S{0,15}…$/, "…");
}

/** Its folder's name, with the folder above where another of these repositories has that name. */
export function repositoryName(repository: string, all: Iterable<string>): string {
  const name = basename(repository);
  const hasTwin = [...all].some((other) => other !== repository && basename(other) === name);
  return hasTwin ? `${basename(dirname(repository))}/${name}` : name;
}

export function repositoriesOf(runs: Pick<Summary, "repository">[]): Set<string> {
  return new Set(runs.flatMap(({ repository }) => repository ?? []));
}
