import { expect, test } from "vitest";
import { Project } from "../../../daemon/repository/commands/project";
import { proposeCommands } from "../../../daemon/repository/commands/propose";
import { rebuildCommand } from "../../../daemon/repository/commands/rebuild";
import { withReporting } from "../../../daemon/repository/testing/reporting";
import { writeFiles } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";

type Files = Record<string, string>;

function projectOf(files: Files, folder = "") {
  const commits: any = {
    entries: async () => Object.keys(files).map((path) => ({ path, present: true })),
    readFile: async (_commit: string, path: string) => Buffer.from(files[path]),
  };
  return Project.of(commits, "", folder);
}

async function propose(files: Files, folder = "", checkout = scratchFolder()) {
  return proposeCommands(await projectOf(files, folder), { checkout, searchPath: checkout });
}

const manifest = (fields: object) => JSON.stringify(fields);
const NODE = manifest({ scripts: { test: "vitest" }, devDependencies: { vitest: "4" } });
const PIP = "python3 -m venv .venv && .venv/bin/python -m pip install pytest";
const PYTEST = ".venv/bin/python -m pytest";
const PYPROJECT = '[project]\nname = "a"\n[project.optional-dependencies]\ndev = ["b"]\n';
const CMAKE = 'project(a)\noption(A_BUILD_TESTS "" OFF)\nenable_testing()\n';
const MESON = "project('a', 'c')\n# test('b', b)\n";
const like = (text: string) => expect.stringContaining(text);

test.each([
  [{ "package.json": `\ufeff${NODE}`, "package-lock.json": "" }, "npm test", "npm ci"],
  [{ "package.json": NODE }, "npm test", "npm install --no-package-lock"],
  [{ "package.json": NODE, "pnpm-lock.yaml": "" }, "pnpm test", "pnpm install --frozen-lockfile"],
  [{ "package.json": NODE, "yarn.lock": "" }, "yarn test", "yarn install --frozen-lockfile"],
  [{ "package.json": NODE, "yarn.lock": "", ".yarnrc.yml": "" }, "yarn test", like("--immutable")],
  [{ "package.json": NODE, "bun.lockb": "" }, "bun run test", "bun install"],
  [{ "package.json": "{}", "bun.lock": "", "a.test.ts": "" }, "bun test", "bun install"],
  [{ "deno.json": '{"tasks": {"test": "deno test"}}' }, "deno task test", like("--no-run")],
  [{ "package.json": '{"scripts":{"test":"echo no test specified"}}' }, null, null],
  [{ "package.json": "{", "Cargo.toml": "" }, like("cargo test --offline"), "cargo fetch"],
  [{ "Cargo.toml": "[package]\n[workspace]\n" }, like("cargo test --workspace"), "cargo fetch"],
  [{ "go.mod": "" }, "go test ./...", "go mod download"],
  [
    { "go.work": "use (\n\t./a // one\n\tb\n)\nuse ./c\n" },
    "go test ./a/... ./b/... ./c/...",
    like("go"),
  ],
  [{ "uv.lock": 'name = "pytest"' }, "uv run --no-sync python -m pytest", like("uv sync --frozen")],
  [
    { "uv.lock": 'name = "pytest"', "pyproject.toml": '[dependency-groups]\ntest = ["pytest"]' },
    like("pytest"),
    "uv sync --frozen --all-extras --group test",
  ],
  [{ "poetry.lock": 'name = "pytest"', "pyproject.toml": "" }, PYTEST, like("poetry install")],
  [{ "pyproject.toml": PYPROJECT }, PYTEST, `${PIP} -e '.[dev]'`],
  [{ "requirements-dev.txt": "" }, PYTEST, `${PIP} -r requirements-dev.txt`],
  [{ "tests/test_a.py": "" }, PYTEST, PIP],
  [
    { "package.json": NODE, "setup.py": "", "a.py": "", "b.py": "", "a.js": "" },
    PYTEST,
    like("pip"),
  ],
  [
    { "CMakeLists.txt": CMAKE, Makefile: "test:\n", "a.c": "" },
    like("ctest"),
    like("-DA_BUILD_TESTS=ON"),
  ],
  [
    { "meson.build": MESON, "t/meson.build": "test('a', a)" },
    like("meson test"),
    like("meson setup"),
  ],
  [{ "meson.build": MESON, "a.c": "", Makefile: "test:\n" }, "make test", null],
  [{ Makefile: "all:\ncheck: all\n" }, "make check", null],
  [
    { Gemfile: "", "spec/a_spec.rb": "", "x.test.mjs": "" },
    "bundle exec rspec",
    like("bundle install"),
  ],
  [
    { Gemfile: "", Rakefile: "Rake::TestTask.new" },
    "bundle exec rake test",
    like("bundle install"),
  ],
  [{ "pom.xml": "" }, like("mvn -B --offline"), like("mvn -B test")],
  [{ "build.gradle.kts": "", gradlew: "" }, like("./gradlew"), like("testClasses")],
  [{ "A.sln": "" }, "dotnet test ./A.sln --no-restore", "dotnet restore ./A.sln"],
  [{ "a.test.mjs": "" }, "node --test", null],
  [{ "README.md": "", "main.zig": "" }, null, null],
  [{ "api/go.mod": "", "x.test.mjs": "" }, null, null],
])("proposes commands for %j", async (files, test, setup) => {
  expect(await propose(files)).toMatchObject({ test, setup });
});

test("goes by the nearest project that has tests, and installs at its workspace's root", async () => {
  const files = {
    "package.json": manifest({ workspaces: ["packages/*"], scripts: { build: "tsc -b" } }),
    "package-lock.json": "",
    "packages/a/package.json": manifest({ main: "dist/a.js", scripts: { test: "x", build: "x" } }),
    "packages/b/package.json": "{}",
    "services/api/go.mod": "",
  };
  expect(await propose(files, "services/api/internal")).toMatchObject({
    folder: "services/api",
    test: "go test ./...",
    from: "services/api/go.mod",
  });
  expect(await propose(files, "packages/a")).toMatchObject({
    folder: "packages/a",
    setup: "cd ../.. && npm ci",
    build: "cd ../.. && npm run build",
    test: "npm test",
  });
  expect(await propose(files, "packages/b")).toMatchObject({
    folder: "",
    test: "npm run test --workspaces --if-present",
  });
});

test("uses the virtual environment that is in the checkout, and its runner", async () => {
  const checkout = scratchFolder();
  writeFiles(checkout, { "venv/pyvenv.cfg": "" });
  const files = { "uv.lock": "", "src/a.py": "", "tests/test_a.py": "" };
  const run = "PYTHONPATH=src venv/bin/python -m";
  expect(await propose(files, "", checkout)).toMatchObject({
    setup: null,
    test: `${run} unittest discover -s tests`,
  });
  writeFiles(checkout, { "venv/lib/python3.12/site-packages/pytest-9.0.dist-info/METADATA": "" });
  expect((await propose(files, "", checkout)).test).toBe(`${run} pytest`);
});

test.each([
  ["true", "pytest"],
  ["false", "unittest"],
])("with include-system-site-packages = %s, the base's pytest gives %s", async (sees, runner) => {
  const checkout = scratchFolder();
  writeFiles(checkout, {
    ".venv/pyvenv.cfg": `home = ${checkout}/base/bin\ninclude-system-site-packages = ${sees}\n`,
    "base/lib/python3/dist-packages/pytest-9.0.dist-info/METADATA": "",
  });
  const proposal = await propose({ "setup.py": "" }, "", checkout);
  expect(proposal.test).toBe(`.venv/bin/python -m ${runner}`);
});

const SCRIPTS = { prepare: "tsc", postinstall: "husky" };

test.each([
  ["npm ci", {}, null],
  ["npm ci --ignore-scripts", SCRIPTS, null],
  ["cargo fetch && go mod download; bundle check || bundle install", {}, null],
  [`${PIP} -e '.[dev]'`, {}, null],
  ["CI=1 npm ci", SCRIPTS, "{ (cd . && npm run prepare); }"],
  ["pnpm install && make generate", {}, "true && make generate"],
  ["cd web && yarn", SCRIPTS, "cd web && { (cd . && yarn run postinstall); }"],
  ["pip install .", {}, "pip install --no-deps --no-build-isolation --force-reinstall ."],
  ["./bootstrap.sh $(nproc)", {}, "./bootstrap.sh $(nproc)"],
])("what of %j is run again on a change", async (setup, scripts, again) => {
  const web = manifest({ scripts: { postinstall: "gen" } });
  const project = await projectOf({
    "package.json": manifest({ scripts }),
    "web/package.json": web,
  });
  expect((await rebuildCommand(setup, project))?.replace(/ +/g, " ") ?? null).toBe(again);
});

test.each([
  [
    "npm test",
    "eslint . && vitest run",
    "-- --reporter=default --reporter=junit --outputFile.junit=/r/vitest.xml",
  ],
  ["npm test", "npm run unit", "-- -- --reporter tap"],
  ["yarn test", "jest --coverage", "--json --outputFile=/r/jest.json"],
  ["npm test", "mocha -R dot", ""],
  ["npm test", "jest && tsc", ""],
  ["npm test", "node jest-like.js --config jest.config.js", ""],
  ["go test ./...", "", "-count=1 -json"],
  ["go test ./... | tee log", "", ""],
])("asks %j (%j) for a result for each test", async (command, script, flags) => {
  const scripts = { test: script, unit: "c8 mocha" };
  const project = await projectOf({ "package.json": manifest({ scripts }) });
  expect((await withReporting(command, project, "/r")).command).toBe(`${command} ${flags}`.trim());
});
