import { statusSchema } from "../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import type { Caller } from "../daemon/link";
import { showInput, showPicker } from "../ui/prompts";
import { icon } from "../ui/rows";
import { label } from "../ui/text";
import type { TreeNode } from "../ui/tree";
import type { RunFilter } from "./run-list";
import { repositoriesOf } from "./title";

const RECENT_RUNS = 500;

/** The first row of a filtered list, so that it is never taken for all there is. */
export function filterNodes({ text, status, repository }: RunFilter, isEmpty: boolean): TreeNode[] {
  const terms = [text && `“${text}”`, status?.join(" or "), repository].filter(Boolean);
  if (terms.length === 0) return [];
  const row = {
    id: "filter",
    label: isEmpty ? "No match" : "Filtered",
    description: terms.join(" · "),
    icon: icon("filter-filled"),
    contextValue: "filter",
    onClick: { command: "agentBridge.filter" },
  };
  return [{ row }];
}

/** Changes one term of the filter. Nothing, if the user backs out. */
export async function askForFilter(daemon: Caller, now: RunFilter): Promise<RunFilter | undefined> {
  const terms = [
    { label: "Text", value: now.text, ask: () => askText(now) },
    { label: "Status", value: now.status?.join(", "), ask: () => askStatus(now) },
    { label: "Repository", value: now.repository, ask: () => askRepository(daemon) },
  ];
  const term = await showPicker(
    terms.map((each) => ({ ...each, description: label(each.value ?? "any") })),
    { title: "Filter Collaborations", placeHolder: "A run has to meet all three." },
  );
  const change = await term?.ask();
  return change && { ...now, ...change };
}

async function askText(now: RunFilter): Promise<RunFilter | undefined> {
  const text = await showInput({
    title: "Filter: Text",
    prompt: "Words that the goal has all of. Empty for any.",
    value: now.text,
  });
  return text === undefined ? undefined : { text: text.trim() || undefined };
}

async function askStatus(now: RunFilter): Promise<RunFilter | undefined> {
  const chosen = await showPicker(
    statusSchema.options.map((status) => ({ label: status, picked: now.status?.includes(status) })),
    { title: "Filter: Status", placeHolder: "Tick none for any.", canPickMany: true },
  );
  return chosen && { status: chosen.length > 0 ? chosen.map((each) => each.label) : undefined };
}

async function askRepository(daemon: Caller): Promise<RunFilter | undefined> {
  const { collaborations } = await daemon.call(collaborationMethods.list, { limit: RECENT_RUNS });
  const repositories = repositoriesOf(collaborations);
  const choices = [undefined, ...repositories].map((repository) => ({
    label: label(repository ?? "Any"),
    repository,
  }));
  const chosen = await showPicker(choices, { title: "Filter: Repository" });
  return chosen && { repository: chosen.repository };
}
