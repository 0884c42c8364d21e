import { resolve } from "node:path";
import { isInside } from "../../../daemon/host/locations";
import { invalidInput } from "../../../daemon/protocol/errors";
import type { Repository } from "../repositories";
import type { Facts } from "./facts";
import { type Form, isFilled } from "./form";

const OPEN_FOLDER = {
  label: "Open Folder…",
  errand: { do: "command", command: "workbench.action.files.openFolder" },
} as const;

/** The absolute path of a repository, or of a folder in it. */
export function askRepository(form: Form, facts: Facts): string | undefined {
  const repositories = facts.repositories.filter(({ isGit }) => isGit);
  if (isFilled(repositories)) return askFolder(form, facts, repositories);
  form.block("This needs a Git repository, and the window has none open.", [OPEN_FOLDER]);
  return undefined;
}

/** Where one agent works. Nothing, for its own folder. */
export function askWorkingFolder(form: Form, facts: Facts): string | undefined {
  const { repositories } = facts;
  if (!isFilled(repositories)) return undefined;
  form.begin("Where");
  const places = [
    { value: "here", label: "Your files" },
    { value: "own", label: "The agent's own folder" },
  ] as const;
  const { value } = form.choice("worksIn", "Works in", places, { isRemembered: true });
  return value === "here" ? askFolder(form, facts, repositories) : undefined;
}

function askFolder(form: Form, facts: Facts, [first, ...rest]: [Repository, ...Repository[]]) {
  const choiceOf = (each: Repository) => ({ ...each, value: each.root, label: each.name });
  const choices = [choiceOf(first), ...rest.map(choiceOf)] as const;
  const { root, name, opened, projects } = form.choice("repository", "Repository", choices, {
    isRemembered: true,
  });
  function inRepository(typed: string): string {
    const path = resolve(root, typed);
    if (isInside(path, root) && facts.isFolder(path)) return path;
    throw invalidInput(`${name} has no such folder.`);
  }
  return form.parsed(folderKey(root), "Folder", inRepository, {
    usual: opened,
    placeholder: "All of it",
    suggestions: projects,
    isRemembered: true,
  });
}

export function folderKey(root: string): string {
  return `folder/${root}`;
}
