import { wholeNumber } from "../../daemon/present/options/parsers";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import type { ParamsOf } from "../../daemon/protocol/method";
import { aboutOption, askForText, showInput, showPicker } from "../ui/prompts";

type Scope = ParamsOf<typeof collaborationMethods.start>;

const SCOPES: { label: string; detail: string; ask(): Scope | Promise<Scope | undefined> }[] = [
  {
    label: "Everything not yet on the base",
    detail: "This branch's commits, and your saved files.",
    ask: () => ({}),
  },
  {
    label: "Uncommitted changes",
    detail: "Your saved files, staged or not, against the last commit.",
    ask: () => ({ uncommitted: true }),
  },
  { label: "Staged changes", detail: "What a commit would hold.", ask: () => ({ staged: true }) },
  {
    label: "This branch",
    detail: "Its commits since a base.",
    ask: () => withBase({ uncommitted: false }),
  },
  {
    label: "This branch and uncommitted changes",
    detail: "Your saved files against a base that you name.",
    ask: () => named("base", "main", (base) => ({ base, uncommitted: true })),
  },
  {
    label: "One commit",
    detail: "Against its parent.",
    ask: () => named("commit", "HEAD~1", (commit) => ({ commit })),
  },
  {
    label: "A range of commits",
    detail: "What one commit adds to another.",
    ask: () => named("range", "v1.2..main", (range) => ({ range })),
  },
  {
    label: "Another branch",
    detail: "Your checkout stays as it is.",
    ask: () => named("head", "origin/feature", (head) => withBase({ head })),
  },
  {
    label: "A pull request",
    detail: "Its head is fetched, and your checkout stays as it is.",
    ask: () => named("prNumber", "123", (typed) => withBase({ prNumber: pullNumber(typed) })),
  },
];

const pullNumber = wholeNumber(collaborationMethods.start.params.shape.prNumber.unwrap());

export async function askReviewScope(): Promise<Scope | undefined> {
  const scope = await showPicker(SCOPES, {
    title: "Review: Changes",
    placeHolder: "What should the two agents review?",
  });
  return scope?.ask();
}

async function named(
  param: keyof Scope,
  placeHolder: string,
  scopeOf: (typed: string) => Scope | Promise<Scope | undefined>,
) {
  const typed = await askForText({ ...aboutOption("Review", param), placeHolder });
  return typed === undefined ? undefined : scopeOf(typed.trim());
}

async function withBase(scope: Scope): Promise<Scope | undefined> {
  const placeHolder = "Empty for the default branch";
  const base = await showInput({ ...aboutOption("Review", "base"), placeHolder });
  return base === undefined ? undefined : { ...scope, base: base.trim() || undefined };
}
