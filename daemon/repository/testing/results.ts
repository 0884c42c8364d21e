// A result for each test, from JUnit XML and TAP, and from the JSON of two runners that have neither.
import * as z from "zod";
import { parseJson } from "../../host/read";
import { inThreadIfLong } from "../../host/threads";
import { readIfPlain, walk } from "../files/walk";

const MAX_REPORT_BYTES = 50 * 1024 * 1024;
/** Where Maven, Gradle, Meson and the usual reporters leave theirs. */
const REPORT_IN_TREE = /(^|\/)(TEST-[^/]*|[^/]*junit[^/]*|test-(results|report)[^/]*)\.xml$/i;
const NEVER_HOLDS_REPORTS = /(^|\/)(node_modules|\.?venv|vendor|classes|debug|CMakeFiles)$/;

export interface TestResult {
  name: string;
  status: "passed" | "failed" | "skipped";
}

export interface Evidence {
  output: string;
  /** A folder that holds only reports. */
  reportsDir: string;
  /** The tree, and the path at which the runner saw it. */
  root: string;
  seenAt: string;
  /** A report in the tree that is older than this is not of this run. */
  startedAt: number;
}

/** Empty if the runner gave none. */
export async function readResults(evidence: Evidence): Promise<TestResult[]> {
  return (await collect(evidence)).map(({ name, status }) => {
    return { name: name.replaceAll(`${evidence.seenAt}/`, ""), status };
  });
}

async function collect({ output, reportsDir, root, startedAt }: Evidence) {
  let results = await inOutput(output);
  for await (const { folder, name } of walk(reportsDir, () => true)) {
    const text = readIfPlain(folder, name, MAX_REPORT_BYTES)?.toString() ?? "";
    results = results.concat(await inReport(text, name));
  }
  if (results.length > 0) return results;

  const reports = walk(root, (path, { isFolder }) =>
    isFolder ? !NEVER_HOLDS_REPORTS.test(path) : REPORT_IN_TREE.test(path),
  );
  for await (const { folder, name } of reports) {
    if ((folder.stat(name)?.mtimeMs ?? 0) < startedAt) continue;
    const text = readIfPlain(folder, name, MAX_REPORT_BYTES)?.toString() ?? "";
    results = results.concat(await inReport(text, name));
  }
  return results;
}

const inOutput = inThreadIfLong("resultsInOutput", async (output: string) => [
  ...(await fromTap(output)),
  ...fromGoEvents(output),
]);

const inReport = inThreadIfLong("resultsInReport", (text: string, name: string) =>
  name.endsWith(".json") ? fromJest(text) : fromJUnit(text),
);

export async function fromJUnit(xml: string): Promise<TestResult[]> {
  const { XMLParser } = await import("fast-xml-parser");
  const results: TestResult[] = [];
  const visit = (node: unknown, tag: string): void => {
    if (typeof node !== "object" || node === null) return;
    const fields = node as Record<string, unknown>;
    if (Array.isArray(node) || tag !== "testcase") {
      for (const [key, child] of Object.entries(fields))
        visit(child, Array.isArray(node) ? tag : key);
      return;
    }
    const name = [...new Set([fields["@_classname"], fields["@_name"]])]
      .filter(Boolean)
      .join(" > ");
    const isSkipped = "skipped" in fields || fields["@_status"] === "disabled";
    const hasFailed = "failure" in fields || "error" in fields;
    results.push({ name, status: statusOf(!hasFailed, isSkipped && !hasFailed) });
  };
  try {
    visit(new XMLParser({ ignoreAttributes: false, processEntities: false }).parse(xml), "");
  } catch {
    // A runner that was cut off leaves half a report, which tells nothing.
    return [];
  }
  return results;
}

export async function fromTap(output: string): Promise<TestResult[]> {
  // A plan tells TAP from a runner that merely prints "ok".
  if (!/^1\.\.\d+/m.test(output)) return [];
  const { Parser } = await import("tap-parser");
  const results: TestResult[] = [];
  for (const stream of output.split(/^(?=TAP version \d+$)/m)) {
    const parser = new Parser();
    parser.on("result", ({ ok, skip, todo, fullname, name, diag }: TapPoint) => {
      if (ok && diag?.type === "suite") return;
      results.push({ name: fullname || name, status: statusOf(ok, Boolean(skip || todo)) });
    });
    parser.end(stream);
  }
  return results;
}

interface TapPoint {
  ok: boolean;
  name: string;
  fullname: string;
  skip: boolean | string;
  todo: boolean | string;
  diag: { type?: string } | null;
}

const goEvent = z.object({
  Action: z.string(),
  Package: z.string().default(""),
  Test: z.string().optional(),
  Output: z.string().optional(),
});

function goEventOf(line: string): z.output<typeof goEvent> | undefined {
  const isEvent = /^\{"(Time|ImportPath|Action)"/.test(line);
  return isEvent ? goEvent.safeParse(parseJson(line)).data : undefined;
}

export function hasGoEvents(output: string): boolean {
  return output.split("\n").some((line) => goEventOf(line) !== undefined);
}

function fromGoEvents(output: string): TestResult[] {
  const events = output.split("\n").flatMap((line) => goEventOf(line) ?? []);
  const failedIn = new Set(
    events.filter((e) => e.Test && e.Action === "fail").map((e) => e.Package),
  );
  return events.flatMap(({ Action, Package, Test }): TestResult[] => {
    // A package fails by itself if it does not compile.
    if (!Test)
      return Action === "fail" && !failedIn.has(Package)
        ? [{ name: Package, status: "failed" }]
        : [];
    if (!["pass", "fail", "skip"].includes(Action)) return [];
    return [
      { name: `${Package} > ${Test}`, status: statusOf(Action === "pass", Action === "skip") },
    ];
  });
}

/** As after `log.Fatal`, which ends the package's other tests too. */
export function hasUnfinishedGoTest(output: string): boolean {
  const events = output.split("\n").flatMap((line) => goEventOf(line) ?? []);
  const count = (...actions: string[]) =>
    events.filter(({ Test, Action }) => Test && actions.includes(Action)).length;
  return count("run") > count("pass", "fail", "skip");
}

/** The output as a person would have seen it, without the flag that asked Go for its events. */
export function readable(output: string): string {
  return output.replace(/^\{"(Time|ImportPath|Action)".*\n?/gm, (line) => {
    const text = goEventOf(line)?.Output ?? "";
    return /^\s*(=== \w+|--- PASS)/.test(text) ? "" : text;
  });
}

const jestReport = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      assertionResults: z.array(z.object({ fullName: z.string(), status: z.string() })),
    }),
  ),
});

function fromJest(json: string): TestResult[] {
  const files = jestReport.safeParse(parseJson(json)).data?.testResults ?? [];
  return files.flatMap((file): TestResult[] => {
    const tests = file.assertionResults.map(({ fullName: name, status }) => {
      return {
        name,
        status: statusOf(status === "passed", !["passed", "failed"].includes(status)),
      };
    });
    const failsByItself =
      file.status === "failed" && tests.every(({ status }) => status !== "failed");
    return failsByItself ? [...tests, { name: file.name, status: "failed" }] : tests;
  });
}

function statusOf(isOk: boolean, isSkipped: boolean): TestResult["status"] {
  if (isSkipped) return "skipped";
  return isOk ? "passed" : "failed";
}
