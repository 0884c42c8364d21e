import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { foundNoTests } from "../../../../daemon/collaboration/coding/commands/no-tests";
import { proposeCommands } from "../../../../daemon/collaboration/coding/commands/propose";
import { CommitReader } from "../../../../daemon/collaboration/coding/git/commit-reader";
import { Git } from "../../../../daemon/collaboration/coding/git/git";
import { TestRepository, writeFiles } from "../../../support/git-repository";
import { scratchFolder } from "../../../support/scratch";
import { lacks, pathOf } from "../../../support/needs";

const NODE = JSON.stringify({ scripts: { test: "vitest" }, devDependencies: { vitest: "4" } });
const PIP = "python3 -m venv .venv && .venv/bin/python -m pip install pytest";
const PYPROJECT = '[project]\nname = "a"\n[project.optional-dependencies]\ndev = ["b"]\n';

test.each([
  [{ "package.json": `\ufeff${NODE}`, "package-lock.json": "" }, "npm test", "npm ci"],
  [{ "package.json": NODE }, "npm test", "npm install --no-package-lock"],
  [{ "package.json": NODE, "pnpm-lock.yaml": "" }, "pnpm test", "pnpm install --frozen-lockfile"],
  [{ "package.json": NODE, "yarn.lock": "" }, "yarn test", "yarn install --frozen-lockfile"],
  [{ "package.json": '{"scripts":{"test":"echo no test specified"}}' }, "node --test", null],
  [{ "package.json": "{", "Cargo.toml": "" }, "cargo test --offline", "cargo fetch"],
  [{ "go.mod": "" }, "go test ./...", "go mod download"],
  [
    { "uv.lock": 'name = "pytest"' },
    "uv run --no-sync python -m pytest",
    "uv sync --frozen --all-extras",
  ],
  [{ "pyproject.toml": PYPROJECT }, ".venv/bin/python -m pytest", `${PIP} -e '.[dev]'`],
  [{ "requirements-dev.txt": "" }, ".venv/bin/python -m pytest", `${PIP} -r requirements-dev.txt`],
  [{ "tests/test_a.py": "" }, "python3 -m pytest", null],
  [{ Makefile: "all:\ncheck: all\n" }, "make check", null],
  [{ "README.md": "" }, "node --test", null],
])("proposes commands for %j", async (files, test, setup) => {
  const repo = new TestRepository();
  const commit = repo.commit(files);
  const commits = new CommitReader(new Git(repo.root));
  expect(await proposeCommands(commits, commit)).toMatchObject({ test, setup });
});

function ranNothing(program: string, args: string[], files: Record<string, string>) {
  const cwd = scratchFolder();
  writeFiles(cwd, files);
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env: {}, encoding: "utf8" });
  return foundNoTests({ exitCode: status, output: stdout + stderr });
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
  [true, 5, "collected 0 items\n\n===== no tests ran in 0.01s ====="],
  [true, 5, "\n"],
  [true, 0, "2 skipped, 1 warning in 0.01s"],
  [false, 0, "===== 1 passed, 2 skipped in 0.01s ====="],
  [true, 0, cargo(0) + cargo(0)],
  [false, 0, cargo(12) + cargo(0)],
  [true, 0, `${GO_EMPTY}ok  \texample.test/b\t0.002s [no tests to run]`],
  [false, 0, `${GO_EMPTY}ok  \texample.test/b\t0.002s`],
  [true, 0, "\x1b[31mNo test files found, exiting with code 0\x1b[39m"],
  [true, 0, " Test Files  1 skipped (1)\n      Tests  2 skipped (2)"],
  [false, 0, "      Tests  1 passed | 2 skipped (3)"],
  [true, 0, "No tests found, exiting with code 0"],
  [false, 0, "Tests:       1 skipped, 10 passed, 11 total"],
  [true, 0, "\r\n  0 passing (1ms)\r\n"],
  [false, 0, "  10 passing (1ms)"],
  [false, 0, "all good"],
  [false, 5, "something else failed"],
])("no tests: %s, for exit code %i and %j", (none, exitCode, output) => {
  expect(foundNoTests({ exitCode, output })).toBe(none);
});
