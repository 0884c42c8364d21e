import { aboutOption, askForText, showInput, showPicker } from "../ui/prompts";

const SCOPES = [
  {
    label: "Uncommitted changes",
    detail: "Your saved files, staged or not, against the last commit.",
    branch: false,
    uncommitted: true,
  },
  {
    label: "This branch",
    detail: "Its commits since a base.",
    branch: true,
    uncommitted: false,
  },
  {
    label: "This branch and uncommitted changes",
    detail: "Your saved files against a base.",
    branch: true,
    uncommitted: true,
  },
];

export async function askReviewScope(): Promise<
  { uncommitted: boolean; base?: string } | undefined
> {
  const scope = await showPicker(SCOPES, {
    title: "Review: Changes",
    placeHolder: "What should the two agents review?",
  });
  if (!scope) return undefined;
  const { branch, uncommitted } = scope;
  if (!branch) return { uncommitted };

  const box = aboutOption("Review", "base");
  // With uncommitted changes, the daemon takes no base to mean the last commit.
  const base = await (uncommitted
    ? askForText({ ...box, placeHolder: "main" })
    : showInput({
        ...box,
        placeHolder: "Empty for origin/HEAD, main or master",
      }));
  return base === undefined ? undefined : { uncommitted, base: base.trim() || undefined };
}
