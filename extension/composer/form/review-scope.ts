import { wholeNumber } from "../../../daemon/present/options/parsers";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { invalidInput } from "../../../daemon/protocol/errors";
import type { RunRequest } from "./facts";
import type { Form, Values } from "./form";

interface Scope {
  value: string;
  label: string;
  ask(form: Form): RunRequest;
}

const pullNumber = wholeNumber(collaborationMethods.start.params.shape.prNumber.unwrap());

const SCOPES: readonly [Scope, ...Scope[]] = [
  { value: "all", label: "Everything not yet on the base", ask: askEverything },
  { value: "uncommitted", label: "Uncommitted changes", ask: () => ({ uncommitted: true }) },
  { value: "staged", label: "Staged changes", ask: () => ({ staged: true }) },
  {
    value: "branch",
    label: "This branch's commits",
    ask: (form) => ({ uncommitted: false, base: askBase(form) }),
  },
  {
    value: "commit",
    label: "One commit",
    ask: (form) => ({ commit: askName(form, "commit", "Commit", "HEAD~1") }),
  },
  {
    value: "range",
    label: "A range of commits",
    ask: (form) => ({ range: askName(form, "range", "Range", "v1.2..main") }),
  },
  {
    value: "head",
    label: "Another branch",
    ask: (form) => ({
      head: askName(form, "head", "Branch", "origin/feature"),
      base: askBase(form),
    }),
  },
  {
    value: "prNumber",
    label: "A pull request",
    ask: (form) => ({
      prNumber: form.parsed("prNumber", "Number", pullNumber, { control: "short" }),
      base: askBase(form),
    }),
  },
];

export function askReviewScope(form: Form): RunRequest {
  form.begin("Review");
  const scope = form.choice("scope", "Changes", SCOPES).ask(form);
  // A refusal's button brings it up.
  const fresh = form.isGiven("fresh") && form.toggle("fresh", "Read all of it again", false);
  return { ...scope, fresh: fresh || undefined };
}

/** The values with which the form asks for this request's changes. */
export function scopeValues(request: RunRequest): Values {
  const fresh: Values = request.fresh ? { fresh: "yes" } : {};
  const named = (["commit", "range", "head", "prNumber"] as const).find((key) => request[key]);
  if (named) return { ...fresh, scope: named, [named]: String(request[named]) };
  if (request.staged) return { ...fresh, scope: "staged" };
  const { base, uncommitted = base === undefined } = request;
  if (!uncommitted) return { ...fresh, scope: "branch" };
  return { ...fresh, scope: request.uncommitted && base === undefined ? "uncommitted" : "all" };
}

function askEverything(form: Form): RunRequest {
  const base = askBase(form);
  // To the daemon, a base alone means only the commits.
  return { base, uncommitted: base === undefined ? undefined : true };
}

function askBase(form: Form): string | undefined {
  return form.text("base", "Base", { placeholder: "The default branch" });
}

function askName(form: Form, key: string, label: string, placeholder: string) {
  function required(typed: string): string {
    if (typed === "") throw invalidInput(`Name the ${label.toLowerCase()}.`);
    return typed;
  }
  return form.parsed(key, label, required, { placeholder });
}
