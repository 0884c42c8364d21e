import type { FileChange } from "../git/commit-reader";
import type { Finding } from "./notice";

const TEST_NAME =
  /(^|\/)(tests?(_[^/]*)?\.([cm]?[jt]s|py|rb|c|cc|cpp)|[^/]*([._-](test|spec|unittest)\.\w+|Tests?\.(java|kt|cs|php|swift)))$/;
const IN_TEST_FOLDER =
  /(^|\/)(tests?|__tests__|spec)(\/.*)?\.([cm]?[jt]sx?|py|rs|go|rb|sh|java|kt|cs|c|cc|cpp)$/;
export const SOURCE_FILE = /\.([cm]?[jt]sx?|py|rs|go|rb|java|kt|cs)$/;

const DECLARATIONS = [
  /(?<![\w.])(?:Deno\.)?[xf]?(?:it|test)(?:\.\w+)?\(\s*["'`]([^\n]{1,300}?)["'`]\s*[,)]/g,
  /(?<![\w.])(?:it|test|specify) ["']([^\n]{1,300}?)["'] do\b/g,
  /\bdef (?<!fixture.*\n.*)(test\w*)/g,
  /(?:@Test|\[Fact|\[Test)\b[^]{0,200}?\b(?:void|fun|Task) (\w+)/g,
  /\bfunc (?!TestMain\()((?:Test|Fuzz)\w*)\(/g,
  /#\[(?:\w+::)?test\b[^]{0,200}?\bfn (\w+)/g,
];

const SKIPS = new RegExp(
  [
    /\b(?:it|test|describe|suite|context)\.(?:skip|skipIf|todo|only|fails|failing)\b/,
    /(?<![\w.])(?:xit|xtest|xdescribe|fdescribe)\(/,
    /\b(?:skip|todo|only): *(?:true|["'`])/,
    /\b(?:t|this|ctx|self|pytest)\.(?:skip|todo|skipTest|xfail|importorskip|Skip|Skipf|SkipNow)\(/,
    /\bmark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure)|\bSkipTest\b/,
    /#\[ignore\b|\/\/go:build ignore|@(?:Disabled|Ignore)\b/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

export function testFindings(file: FileChange, before: string, after: string): Finding[] {
  const content = file.after;
  if (isTestFile(file.oldPath) && !file.after) {
    return [["tests_removed", "This test file was deleted.", content]];
  }
  if ([isTestFile, isNamedAsTest].some((is) => is(file.oldPath) && !is(file.path))) {
    const detail = `${file.oldPath} was renamed, and may no longer be found as a test.`;
    return [["tests_removed", detail, content]];
  }
  if (!isTestFile(file.path) && !file.path.endsWith(".rs")) return [];

  const findings: Finding[] = [];
  const remaining = testNames(after);
  const gone: string[] = [];
  for (const name of testNames(before)) {
    const index = remaining.indexOf(name);
    if (index < 0) gone.push(name);
    else remaining.splice(index, 1);
  }
  if (gone.length > 0) {
    const names = gone.slice(0, 10).join(", ") + (gone.length > 10 ? ", …" : "");
    findings.push(["tests_removed", `Removed or renamed: ${names}.`, content]);
  }
  const skips = countSkips(after) - countSkips(before);
  if (skips > 0) {
    findings.push(["tests_skipped", `New marks that skip or excuse tests: ${skips}.`, content]);
  }
  return findings;
}

/** By its own name, so not a helper or a runner script that merely lies among tests. */
export function isNamedAsTest(path: string): boolean {
  return TEST_NAME.test(path);
}

export function isTestFile(path: string): boolean {
  return isNamedAsTest(path) || IN_TEST_FOLDER.test(path);
}

/** The names of the tests that a file declares. One that is commented out does not count. */
export function testNames(source: string): string[] {
  const code = source
    .replace(/^[ \t]*\/\*[^]*?(\*\/|(?![^]))/gm, "")
    .replace(/^[ \t]*(\/\/|#(?!\[)).*$/gm, "");
  return DECLARATIONS.flatMap((pattern) =>
    [...code.matchAll(pattern)].map(([, name]) => name ?? ""),
  );
}

/** Marks that skip a test, expect it to fail, or skip all others. */
export function countSkips(source: string): number {
  return source.match(SKIPS)?.length ?? 0;
}
