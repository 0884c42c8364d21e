import type { TestTally } from "../../protocol/coding";
import { countSkips, SOURCE_FILE, testNames } from "../commands/test-files";
import type { CommitReader } from "../git/commit-reader";
import type { TestResult } from "./results";

const MAX_NAMED = 20;
/** Node reports a file in which no test ran as one test that passed. */
const WHOLE_FILE = /^[^>]*\.[cm]?[jt]sx?$/;
/** Any other may be filled in, or escaped, by the runner. */
const PLAIN_NAME = /^\w[\w ,.-]*$/;

/** What one run of the tests showed. */
export interface Suite {
  /** Null if the runner does not say. */
  ran: number | null;
  /** Empty if it gives none for each test. */
  results: TestResult[];
  /** Each result stands for a whole program. */
  isOfPrograms?: boolean;
  /** How many failed by its totals, if it gives no results. */
  unnamedFailures?: number;
  stoppedEarly: boolean;
}

/** What a change says about its own tests. */
export interface Declared {
  added: number;
  /** Removed, renamed or marked to be skipped. */
  removed: number;
  /** The lines that it takes out, and the files that it takes away. */
  removedText: string;
  /** The tests that it adds to each file, in their order. */
  testsByFile: [path: string, names: string[]][];
}

export function goesByExitCodes(suite: Suite | undefined): boolean {
  if (!suite?.ran || suite.isOfPrograms) return true;
  return suite.results.some(({ name }) => WHOLE_FILE.test(name));
}

export function failuresOf({ results }: Suite): string[] {
  return results.filter(({ status }) => status === "failed").map(({ name }) => name);
}

/** Those of `names` that `others` has no counterpart for. A name may be there more than once. */
export function without(names: string[], others: string[]): string[] {
  const spare = new Map<string, number>();
  for (const name of others) spare.set(name, (spare.get(name) ?? 0) + 1);
  return names.filter((name) => {
    const left = spare.get(name) ?? 0;
    spare.set(name, left - 1);
    return left <= 0;
  });
}

/** Sets a run against that of the base, if there is one. */
export function tallyOf(suite: Suite, base?: Suite, declared?: Declared): TestTally {
  const failures = failuresOf(suite);
  const newFailures = base ? without(failures, failuresOf(base)) : failures;
  const tally = {
    ran: suite.ran,
    failed: failures.length,
    newlyFailed: newFailures.length,
    failures: [...newFailures, ...without(failures, newFailures)].slice(0, MAX_NAMED),
    stoppedEarly: suite.stoppedEarly,
  };
  const silent = declared ? declaredButSilent(suite, declared) : [];
  if (!base?.ran || !declared) {
    return { ...tally, fewer: 0, vanished: silent.length, missing: silent.slice(0, MAX_NAMED) };
  }

  const missing = without(namesThatRan(base), namesThatRan(suite));
  const unexplained = missing.filter((name) => !isTakenOut(name, declared.removedText));
  const explained = Math.max(declared.removed, missing.length - unexplained.length);
  const arrivals = without(namesThatRan(suite), namesThatRan(base));
  const hollow = missing.length > 0 ? arrivals.filter((name) => WHOLE_FILE.test(name)) : [];
  const ran = (suite.ran ?? 0) - hollow.length;
  // Names can differ from run to run, so the count has to fall short as well.
  const isNamed = base.results.length > 0;
  const shortfall = base.ran - explained + (isNamed ? declared.added : 0) - ran;
  const lost = isNamed ? Math.min(shortfall, unexplained.length) : shortfall;
  // Removing tests does not explain why a runner that counted them now says nothing.
  const vanished = suite.ran === null ? base.ran : lost;
  return {
    ...tally,
    fewer: Math.max(0, base.ran - ran),
    vanished: Math.max(silent.length, vanished),
    missing: [...new Set([...unexplained, ...silent])].slice(0, MAX_NAMED),
  };
}

/** A test file whose process ends early passes without its last tests, or without any. */
function declaredButSilent({ results }: Suite, { testsByFile }: Declared): string[] {
  const hollow = results.filter(({ name, status }) => status === "passed" && WHOLE_FILE.test(name));
  const hasResult = (test: string) => results.some(({ name }) => name.includes(test));
  return testsByFile.flatMap(([path, declared]) => {
    if (hollow.some(({ name }) => `/${path}`.endsWith(`/${name}`))) return declared;
    const names = declared.filter((name) => PLAIN_NAME.test(name));
    return names.some(hasResult) ? names.slice(names.findLastIndex(hasResult) + 1) : [];
  });
}

function namesThatRan({ results }: Suite): string[] {
  return results.filter(({ status }) => status !== "skipped").map(({ name }) => name);
}

function isTakenOut(name: string, removedText: string): boolean {
  const parts = name.replace(/\[.*\]$/, "").split(" > ");
  const title = (parts.at(-1) ?? "").split("/", 1).join();
  return title.length > 2 && removedText.includes(title);
}

export async function declaredBy(commits: CommitReader, base: string, commit: string) {
  const changes = (await commits.changes(base, commit)).filter(
    ({ path, oldPath, binary }) =>
      !binary && [path, oldPath].some((each) => SOURCE_FILE.test(each)),
  );
  const blobs = await commits.blobsOf(changes);
  const textsOf = (side: "before" | "after") =>
    changes.map((change) => blobs.get(change[side]?.id ?? "")?.toString() ?? "");
  const [before, after] = [textsOf("before"), textsOf("after")];
  const [namesBefore, namesAfter] = [before.flatMap(testNames), after.flatMap(testNames)];
  const skips = countSkips(after.join("\n")) - countSkips(before.join("\n"));
  const linesOf = (texts: string[]) => texts.flatMap((text) => text.split("\n"));
  return {
    added: without(namesAfter, namesBefore).length,
    removed: without(namesBefore, namesAfter).length + Math.max(0, skips),
    removedText: without(linesOf(before), linesOf(after)).join("\n"),
    testsByFile: changes.map(({ path }, index) => [
      path,
      without(testNames(after[index] ?? ""), testNames(before[index] ?? "")),
    ]),
  } satisfies Declared;
}
