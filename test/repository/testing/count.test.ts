import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { countFailures, countTests } from "../../../daemon/repository/testing/count";
import { writeFiles } from "../../support/git-repository";
import { lacks, pathOf } from "../../support/needs";
import { scratchFolder } from "../../support/scratch";

function ranNothing(program: string, args: string[], files: Record<string, string>) {
  const cwd = scratchFolder();
  writeFiles(cwd, files);
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env: {}, encoding: "utf8" });
  return countTests({ exitCode: status, output: stdout + stderr }) === 0;
}

test.each(["tap", "spec"])("knows when the real node --test (%s) ran nothing", (reporter) => {
  const run = (files = {}) =>
    ranNothing(process.execPath, ["--test", `--test-reporter=${reporter}`], files);
  expect(run()).toBe(true);
  expect(run({ "a.test.js": 'require("node:test").skip("a", () => {})' })).toBe(true);
  expect(run({ "a.test.js": 'require("node:test")("a", () => {})' })).toBe(false);
});

test.skipIf(lacks("python"))("knows when the real unittest ran nothing", () => {
  const run = (files = {}) => ranNothing(pathOf("python"), ["-m", "unittest"], files);
  const file = (body: string) => ({
    "test_a.py": `import unittest\nclass A(unittest.TestCase):\n def test_a(self): ${body}\n`,
  });
  expect([run(), run(file('self.skipTest("")')), run(file("pass"))]).toEqual([true, true, false]);
});

const cargo = (passed: number) => `test result: ok. ${passed} passed; 0 failed; 0 ignored\n`;
const GO_EMPTY = "?   \texample.test/a\t[no test files]\n";

test.each([
  [0, 5, "collected 0 items\n\n===== no tests ran in 0.01s ====="],
  [0, 5, "\n"],
  [0, 0, "2 skipped, 1 warning in 0.01s"],
  [1, 0, "===== 1 passed, 2 skipped in 0.01s ====="],
  [3, 1, "===== 2 failed, 1 passed in 0.01s ====="],
  [0, 0, cargo(0) + cargo(0)],
  [15, 0, cargo(12) + cargo(0) + cargo(3)],
  [0, 0, `${GO_EMPTY}ok  \texample.test/b\t0.002s [no tests to run]`],
  [1, 0, `${GO_EMPTY}ok  \texample.test/b\t0.002s`],
  [0, 0, "\x1b[31mNo test files found, exiting with code 0\x1b[39m"],
  [0, 0, " Test Files  1 skipped (1)\n      Tests  2 skipped (2)"],
  [1, 0, "      Tests  1 passed | 2 skipped (3)"],
  [0, 0, "No tests found, exiting with code 0"],
  [10, 0, "Tests:       1 skipped, 10 passed, 11 total"],
  [0, 0, "\r\n  0 passing (1ms)\r\n"],
  [12, 1, "  10 passing (1ms)\n  2 failing"],
  [7, 0, "7 runs, 9 assertions, 0 failures, 0 errors, 0 skips"],
  [32, 0, "  Total:     32\n  Passed:    32\n  Skipped:   0"],
  [17, 1, "PASSED: 16\nFAILED: 1"],
  [5, 0, "3 tests passed, 2 tests failed."],
  [349, 0, "Tests failed: 0\nTests passed: 349"],
  [null, 0, "Tests failed: 0"],
  [null, 0, "Tests passed!"],
  [null, 0, "all good"],
  [null, 5, "something else failed"],
])("counts %s tests, for exit code %i and %j", (count, exitCode, output) => {
  expect(countTests({ exitCode, output })).toBe(count);
});

test.each([
  [2, "Tests failed: 2\nTests passed: 347"],
  [1, "3 passed, 1 failed"],
  [3, "7 runs, 9 assertions, 1 failures, 2 errors, 0 skips"],
  [3, "FAILED (failures=1, errors=2)"],
  [1, "test result: FAILED. 2 passed; 1 failed; 0 ignored"],
  [0, cargo(3)],
  [0, "connect failed: 111\n2 failed logins were refused"],
])("counts %i failures in %j", (count, output) => {
  expect(countFailures(output)).toBe(count);
});
