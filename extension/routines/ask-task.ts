// Asks who does a routine's work, and on what.
import { agentNames, pairChoices, pickWithDepth } from "../agents/choices";
import type { Caller } from "../daemon/link";
import { aboutOption, askForText, showPicker } from "../ui/prompts";
import { label } from "../ui/text";
import { pickRepository, workspaceFolders } from "../ui/workspace";
import { type Place, taskOf, type TaskRequest } from "./request";

const PLACES = [
  {
    label: "This folder",
    detail: "Your files as they are when it runs.",
    inFolder: true,
    onRef: false,
  },
  {
    label: "A branch or tag of this repository",
    detail: "Its latest commit at each run, whatever you have checked out.",
    inFolder: true,
    onRef: true,
  },
  {
    label: "Nothing from this folder",
    detail: "One agent works in its own folder. A pair researches on the web.",
    inFolder: false,
    onRef: false,
  },
];

export const titled = (step: string) => `New Routine: ${step}`;

/** Nothing, if the user backs out. */
export async function askForTask(daemon: Caller, prompt: string): Promise<TaskRequest | undefined> {
  const worker = await pickWorker(daemon);
  const place = worker && (await askForPlace());
  return worker && place && taskOf(prompt, worker, place, workspaceFolders()[0]);
}

async function pickWorker(daemon: Caller) {
  const names = await agentNames(daemon);
  const alone = names.map((agent) => ({
    label: label(agent),
    description: "read-only, without the web",
    agent,
  }));
  const pairs = pairChoices(names).map((pair) => ({
    ...pair,
    description: "a report that both approve",
  }));
  const options = { title: titled("Agent") };
  return pickWithDepth([...alone, ...pairs], options);
}

async function askForPlace(): Promise<Place | undefined> {
  if (workspaceFolders().length === 0) return {};
  const place = await showPicker(PLACES, {
    title: titled("Files"),
    placeHolder: "What should it read?",
  });
  if (!place) return undefined;
  if (!place.inFolder) return {};
  const folder = await pickRepository();
  if (folder === undefined) return undefined;
  if (!place.onRef) return { folder };
  const ref = await askForText({
    ...aboutOption(
      "New Routine",
      "ref",
      "Nothing is fetched, so a remote branch is as you last fetched it.",
    ),
    placeHolder: "origin/main",
  });
  return ref === undefined ? undefined : { folder, ref: ref.trim() };
}
