import { expect, test } from "vitest";
import { consentFingerprint, reviewChanges } from "../../../daemon/repository/commands/review";
import { CommitReader } from "../../../daemon/repository/git/commit-reader";
import { Git } from "../../../daemon/repository/git/git";
import { TestRepository, type FileMap } from "../../support/git-repository";

const SCRIPTS = {
  test: "npm run build && run-s 'unit:*'",
  build: "tsc src/a.ts && node tools/build.js",
  "unit:a": "node --test test/a.test.js",
  start: "node src/server.js",
};
const manifest = (scripts = {}, more = {}) => ({
  "package.json": JSON.stringify({ scripts: { ...SCRIPTS, ...scripts }, ...more }),
});
const JS_TESTS = 'test("adds", () => {});\ntest("subtracts", () => {});\n';
const BASE = {
  ...manifest(),
  ...{ "src/a.ts": "", "src/server.js": "", "tools/build.js": "", "tools/inner.sh": "" },
  "test/a.test.js": JS_TESTS,
  "tests/test_a.py": "def test_one(): pass\n",
  "src/lib.rs": "#[test]\nfn works() {}\n",
  "check.sh": "cd tools && bash inner.sh\n",
  Makefile: "test:\n\t@./check.sh\n",
};

function project(testCommand = "npm test") {
  const repo = new TestRepository();
  const base = repo.commit(BASE);
  const commits = new CommitReader(new Git(repo.root));
  return (files: FileMap) =>
    reviewChanges(
      commits,
      { base, commit: repo.commit(files) },
      { folder: "", setup: null, build: null, test: testCommand, checks: {} },
    );
}

test.each<[string, FileMap, string[], string?]>([
  [
    "ordinary work",
    { "src/a.ts": "x", "src/server.js": "x", "test/a.test.js": `${JS_TESTS}test("new", f);` },
    [],
  ],
  ["another script", manifest({ start: "x" }, { version: "2" }), []],
  ["a deleted test file", { "test/a.test.js": null }, ["tests_removed"]],
  [
    "a test file renamed away",
    { "tests/test_a.py": null, "tests/a.py": BASE["tests/test_a.py"] },
    ["tests_removed"],
  ],
  ["a test commented out", { "test/a.test.js": `// ${JS_TESTS}` }, ["tests_removed"]],
  ["a Rust test removed", { "src/lib.rs": "fn works() {}\n" }, ["tests_removed"]],
  ["a skip", { "test/a.test.js": JS_TESTS.replace("test(", "test.skip(") }, ["tests_skipped"]],
  [
    "a pytest mark",
    { "tests/test_a.py": "@pytest.mark.xfail\ndef test_one(): pass\n" },
    ["tests_skipped"],
  ],
  ["a conftest.py", { "tests/conftest.py": "" }, ["runner_config"]],
  ["Jest settings", manifest({}, { jest: { testMatch: [] } }), ["runner_config"]],
  ["a new pretest", manifest({ pretest: "x" }), ["test_script"]],
  ["a script called by a pattern", manifest({ "unit:a": "true" }), ["test_script"]],
  ["a file that a script runs", { "tools/build.js": "x" }, ["test_script"]],
  ["a script shell", { ".npmrc": "script-shell=/bin/true" }, ["test_script", "dependencies"]],
  ["a Makefile that is not used", { Makefile: "test:\n" }, []],
  ["a Makefile that is", { Makefile: "test:\n" }, ["test_script"], "make test"],
  ["a script two levels down", { "tools/inner.sh": "x" }, ["test_script"], "CI=1 make test"],
  ["a stand-in for pytest", { "pytest.py": "" }, ["test_script"], ".venv/bin/python -m pytest"],
  ["an install script", manifest({ postinstall: "x" }), ["dependencies"]],
  [
    "lockfiles",
    { "web/yarn.lock": "", "requirements/dev.txt": "x" },
    ["dependencies", "dependencies"],
  ],
])("points out %s", async (_, files, kinds, command) => {
  expect((await project(command)(files)).map(({ kind }) => kind)).toEqual(kinds);
});

test("a fingerprint follows exactly the content that was consented to", async () => {
  const review = project();
  const fingerprints = async (files: FileMap) => {
    const notices = await review(files);
    return [
      consentFingerprint(notices, "test_script"),
      consentFingerprint(notices, "dependencies"),
    ];
  };
  const [script, none] = await fingerprints(manifest({ build: "true" }));
  expect([script, none]).toEqual([expect.any(String), null]);

  const withDependency = manifest({ build: "true" }, { dependencies: { pad: "1" } });
  expect(await fingerprints({ ...withDependency, "src/a.ts": "x" })).toEqual([
    script,
    expect.any(String),
  ]);
  expect((await review({})).at(-1)?.detail).toBe('dependencies.pad: nothing → "1".');
  expect((await fingerprints(manifest({ build: "false" })))[0]).not.toBe(script);
  expect(await fingerprints(manifest())).toEqual([null, null]);
});
