import { expect, test } from "vitest";
import { readable, readResults } from "../../../daemon/repository/testing/results";
import { mayHaveStoppedEarly } from "../../../daemon/repository/testing/early-stop";
import { tallyOf } from "../../../daemon/repository/testing/tally";
import { writeFiles } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";

async function results(output: string, reports = {}, inTree = {}, startedAt = 0) {
  const [reportsDir, root] = [scratchFolder(), scratchFolder()];
  writeFiles(reportsDir, reports);
  writeFiles(root, inTree);
  const found = await readResults({ output, reportsDir, root, seenAt: "/repo", startedAt });
  return found.map(({ name, status }) => `${status} ${name}`);
}

const JUNIT = `<?xml version="1.0"?><testsuites><testsuite name="s">
  <testcase classname="A" name="works"/>
  <testcase classname="A" name="breaks"><failure message="no">trace</failure></testcase>
  <testsuite><testcase classname="B" name="waits"><skipped/></testcase></testsuite>
</testsuite></testsuites>`;
const FROM_JUNIT = ["passed A > works", "failed A > breaks", "skipped B > waits"];

test("reads JUnit XML that it asked for, or that the run left in the tree", async () => {
  const left = { "target/surefire-reports/TEST-A.xml": JUNIT, "node_modules/junit.xml": JUNIT };
  expect(await results("", { "pytest.xml": JUNIT })).toEqual(FROM_JUNIT);
  expect(await results("", {}, left)).toEqual(FROM_JUNIT);
  expect(await results("", {}, left, Date.now() + 60_000)).toEqual([]);
});

test("reads TAP among other output, with subtests and several streams", async () => {
  const first =
    "TAP version 13\n# Subtest: outer\n    not ok 1 - inner\n    1..1\nnot ok 1 - outer\n1..1\n";
  const second = "> b test\nTAP version 13\nok 1 - later # SKIP\nok 2 - /repo/a.test.js\n1..2\n";
  const found = await results(first + second);
  expect(found).toEqual(
    expect.arrayContaining(["failed outer > inner", "skipped later", "passed a.test.js"]),
  );
  expect(await results("ok 1 package\nok 2 others\n")).toEqual([]);
});

test("reads Go's events, and shows them as Go would have", async () => {
  const events = [
    { Action: "output", Package: "a", Test: "TestX", Output: "=== RUN   TestX\n" },
    { Action: "output", Package: "a", Test: "TestX", Output: "    x_test.go:3: wrong\n" },
    { Action: "fail", Package: "a", Test: "TestX" },
    { Action: "fail", Package: "a" },
    { Action: "fail", Package: "uncompiled" },
  ];
  const output = events.map((event) => `${JSON.stringify(event)}\n`).join("");
  expect(await results(output)).toEqual(["failed a > TestX", "failed uncompiled"]);
  expect(readable(output)).toBe("    x_test.go:3: wrong\n");
});

const suite = (...names: string[]) => ({
  ran: names.length,
  results: names.map(
    (name) => ({ name, status: name.endsWith("!") ? "failed" : "passed" }) as const,
  ),
});
const nothing = { added: 0, removed: 0, removedText: "", testsByFile: [] };

test.each([
  ["a test goes missing", suite("one"), nothing, { vanished: 1, missing: ["two"] }],
  [
    "an added test makes up the count",
    suite("one", "new"),
    { ...nothing, added: 1 },
    { vanished: 1 },
  ],
  ["its file stands in for it", suite("one", "a.test.js"), nothing, { vanished: 1 }],
  [
    "the change removes it",
    suite("one"),
    { ...nothing, removedText: "it(`two`" },
    { vanished: 0, fewer: 1 },
  ],
  ["its name differs at each run", suite("one", "other"), nothing, { vanished: 0, fewer: 0 }],
  ["the runner never reports", { ran: null, results: [] }, nothing, { vanished: 2 }],
])("sets a run against the base's where %s", (_case, now, declared, expected) => {
  expect(tallyOf(now, suite("one", "two"), declared)).toMatchObject(expected);
});

test("a known failure does not excuse a second one of the same name", () => {
  expect(tallyOf(suite("same!", "same!"), suite("same!", "same"), nothing).newlyFailed).toBe(1);
});

test.each([
  [["node --test"], "", false],
  [["tsc ", " vitest run"], "", false],
  [["node --test ", " node integration.js"], "", true],
  [["mocha --bail"], "", true],
  [["go test ./..."], "--- FAIL: TestOld\npanic: boom [recovered]", true],
  [["pytest -x"], "!!!!! stopping after 1 failures !!!!!", true],
])("a failure under %j, with the output %j, may hide other tests: %s", (steps, output, hides) => {
  expect(mayHaveStoppedEarly(steps, output, suite("red!", "green").results)).toBe(hides);
});

test("a failure with no test that passed may hide all the others", () => {
  expect(mayHaveStoppedEarly(["pytest"], "", suite("test_io!").results)).toBe(true);
});

test("a new test file that passes as a whole, with none of its tests run, is noticed", () => {
  const declared = { ...nothing, added: 1, testsByFile: [["test/m.test.js", ["multiplies"]]] };
  expect(tallyOf(suite("one", "test/m.test.js"), suite("one"), declared)).toMatchObject({
    vanished: 1,
    missing: ["multiplies"],
  });
});

test.each([
  [["first"], ["second", "third"]],
  [["first", "third"], []],
  [[], []],
])("of three new tests in one file, %j ran, so %j were cut off", (ran, missing) => {
  const declared = { ...nothing, testsByFile: [["m.test.js", ["first", "second", "third"]]] };
  expect(tallyOf(suite("one", ...ran), suite("one"), declared).missing).toEqual(missing);
});

test.each([
  '{"Action":"run","Package":"p","Test":"TestDB"}\n{"Action":"fail","Package":"p"}',
  "!!!!!! _pytest.outcomes.Exit: enough !!!!!!",
])("a runner that was ended from within a test stopped early: %s", (output) => {
  expect(mayHaveStoppedEarly(["test"], output, suite("green").results)).toBe(true);
});
