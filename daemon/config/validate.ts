import type { z } from "zod";
import { knownKeys } from "./json-schema";
import { configFileSchema, parseSwitch } from "./schema";
import { didYouMean } from "./suggest";
import type { Problem, YamlFile } from "./yaml-file";

type Issue = z.core.$ZodIssue;
type Section = Record<PropertyKey, unknown>;

const TYPE_NAMES: Record<string, string> = {
  object: 'a section of "key: value" lines',
  record: 'a section of "key: value" lines',
  array: "a list, such as [a, b]",
  string: "text",
  boolean: "true or false",
  number: "a number, in digits only",
  int: "a whole number",
};

export function validate(file: YamlFile): z.output<typeof configFileSchema> {
  const value = file.value() ?? {};
  for (const issue of configFileSchema.safeParse(value).error?.issues ?? []) {
    readAsMeant(value, issue, file);
  }
  const parsed = configFileSchema.safeParse(value, { reportInput: true });
  if (!parsed.success) throw file.error(parsed.error.issues.flatMap(describe));
  return parsed.data;
}

/** YAML guesses each value's type. Where the schema wants another and the meaning is plain, it wins. */
function readAsMeant(root: unknown, issue: Issue, file: YamlFile): void {
  const key = issue.path.at(-1);
  const section = issue.path
    .slice(0, -1)
    .reduce((parent, step) => parent[step] as Section, root as Section);
  if (key === undefined) return;

  const expected = issue.code === "invalid_type" ? issue.expected : undefined;
  const typed = file.sourceAt(issue.path);
  if (expected === "string" && typed && typed !== "null") {
    section[key] = typed;
  } else if (expected === "number" && typed && /^\d+$/.test(typed)) {
    section[key] = Number(typed);
  } else if (expected === "boolean" && typed) {
    section[key] = parseSwitch(typed) ?? section[key];
  } else if (section[key] === null && (expected === "object" || expected === "record")) {
    section[key] = {};
  } else if (section[key] === null) {
    Reflect.deleteProperty(section, key);
  }
}

/** A message never repeats a value, since that could be a secret. */
function describe(issue: Issue): Problem[] {
  const { path } = issue;
  switch (issue.code) {
    case "unrecognized_keys": {
      const known = knownKeys(path);
      return issue.keys.map((key) => ({
        path: [...path, key],
        message: `unknown key. ${didYouMean(key, known)}`,
      }));
    }
    case "invalid_value": {
      const advice = didYouMean(String(issue.input), issue.values.map(String));
      return [{ path, message: `unknown value. ${advice}` }];
    }
    case "invalid_type": {
      const wanted = TYPE_NAMES[issue.expected] ?? issue.expected;
      const message =
        issue.input === undefined ? `is missing: give ${wanted}` : `must be ${wanted}`;
      return [{ path, message: `${message}.` }];
    }
    case "too_small":
      if (issue.origin === "string") return [{ path, message: "must not be empty." }];
      return [{ path, message: issue.message }];
    case "invalid_key":
      return issue.issues.map(({ message }) => ({ path, message }));
    default:
      return [{ path, message: issue.message }];
  }
}
