import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { create } from "tar";
import { describe, expect, onTestFinished, test } from "vitest";
import { paths } from "../../../repository/git/fixture";
import { nodeTest, PYTHON_PROJECT, runCommand } from "../../../support/coding-script";
import { readText, writeFiles } from "../../../support/git-repository";
import { CORRECT_ADD } from "../../../support/modes";
import { lacks, pathOf } from "../../../support/needs";
import { scratchFolder } from "../../../support/scratch";
import { except } from "../../fake-agents";
import { codingRig, outcomes, startCoding, writing } from "./coding-run";

const BUILT = {
  ".gitignore": "dist\n",
  "src/value.mjs": "export default 1;\n",
  "dist.test.mjs": 'import "./dist/value.mjs";\n',
};

/** The names of the files under `dir` that hold `text`. */
function filesWith(text: string, dir: string): string[] {
  const entries = fs.readdirSync(dir, { recursive: true, withFileTypes: true });
  const files = entries
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return files.filter((file) => fs.readFileSync(file).includes(text));
}

describe.skipIf(lacks("bwrap"))("the gate builds the candidate", () => {
  test("with the install script that made the base's build", async () => {
    const scripts = { prepare: "cp -r src dist", test: "node --test" };
    const files = { ...BUILT, "package.json": JSON.stringify({ scripts }) };
    const { rig, start } = await codingRig(writing({ "src/value.mjs": "export default (;\n" }), {
      files,
    });
    await start({ budget: { turns: 9 } });
    const run = await rig.rest();
    expect(outcomes(run, "base")).toEqual(["passed"]);
    expect([run.status, ...new Set(outcomes(run, "gate"))]).toEqual(["degraded", "failed"]);
  });

  test("from nothing, so that the output of a deleted source is gone", async () => {
    const { rig, start } = await codingRig(writing({ "src/value.mjs": null, "src/new.mjs": "" }), {
      files: BUILT,
    });
    await start({ setupCommand: "mkdir -p dist && cp src/* dist", budget: { turns: 8 } });
    expect(outcomes(await rig.rest(), "gate")[0]).toBe("failed");
  });

  test("or stops before any work, if set-up builds and cannot do so offline", async () => {
    const online = 'test -z "$npm_config_offline" && cp -r src dist';
    const { rig } = await startCoding(undefined, {
      files: BUILT,
      request: { setupCommand: online },
    });
    const stopped = await rig.rest();
    expect(stopped).toMatchObject({ status: "degraded", spent: { turns: 0 } });
    expect(stopped.cause.message).toMatch(/Set-up made dist, and cannot be run again/);

    await rig.callCoding("setCommands", { setupCommand: "", buildCommand: "cp -r src dist" });
    await rig.call("continue");
    expect(await rig.rest()).toMatchObject({ status: "completed", caveats: [] });
  });

  test.skipIf(lacks("python"))("also where an editable install names the checkout", async () => {
    const files = {
      "src/add.py": PYTHON_PROJECT.files["add.py"],
      "test_zero.py": PYTHON_PROJECT.files["test_zero.py"],
    };
    const { rig, repo, start } = await codingRig(writing({ "src/add.py": "def add(:\n" }), {
      files,
    });
    const venv = join(scratchFolder(), "venv");
    execFileSync(pathOf("python"), ["-m", "venv", "--without-pip", venv]);
    const [version] = fs.readdirSync(join(venv, "lib"));
    writeFiles(venv, { [`lib/${version}/site-packages/add.pth`]: `${repo.root}/src\n` });
    rig.config = { repositories: { "*": { read_only: [repo.root] } } };
    await start({
      testCommand: `${venv}/bin/python -m unittest`,
      setupCommand: "",
      budget: { turns: 8 },
    });
    const run = await rig.rest();
    expect([...outcomes(run, "base"), outcomes(run, "gate")[0]]).toEqual(["passed", "failed"]);
  });
});

describe.skipIf(lacks("bwrap"))("dependencies", () => {
  test.each(["auto", "none"])(
    "are installed once, and copied only where a command runs (sandbox: %s)",
    async (sandbox) => {
      const answers: string[] = [];
      const { rig, start } = await codingRig(
        except({
          "peer analysis": async ({ call }) => {
            answers.push(
              await runCommand(
                call,
                'test "$(cat .venv/where)" = "$PWD" && echo spoiled > .venv/where',
              ),
            );
          },
        }),
        {
          files: {
            "setup.sh":
              "test -d .venv || { mkdir .venv; touch .venv/pyvenv.cfg; pwd > .venv/where; }\n",
          },
          section: {
            sandbox,
            setup: "sh setup.sh",
            test: 'test "$(cat .venv/where)" = "$PWD" && node --test',
          },
        },
      );
      await start();
      const first = await rig.rest();
      const hasCopy = first.code.worktrees.map(({ path }) => fs.existsSync(join(path, ".venv")));
      expect([first.status, outcomes(first, "setup"), hasCopy]).toEqual([
        "completed",
        ["passed"],
        [false, true, false],
      ]);
      const used = rig.receipt().runs.map((run) => run.sandbox);
      expect([...new Set(used)]).toEqual([sandbox === "none" ? "none" : "bubblewrap"]);

      await start();
      const second = await rig.rest();
      expect([second.status, outcomes(second, "setup")]).toEqual(["completed", []]);
      expect(answers).toEqual(Array(2).fill(expect.stringMatching(/^Exit code 0/)));
      const since = rig.events.findLastIndex(({ text }) => text?.includes("installed already"));
      const order = rig.events
        .slice(since)
        .filter(({ type, kind }) => type === "turn_started" || kind === "run");
      expect(order[0].type, "the first turn does not wait for the base's tests").toBe(
        "turn_started",
      );

      expect(await rig.callCoding("cleanCaches")).toEqual({ repositories: 1 });
      expect(fs.readdirSync(join(rig.stateDir, "caches"))).toEqual([]);
    },
  );

  test("can be a copy of the checkout's own, with its links, in the folder that the user is in", async () => {
    const files = {
      "services/api/package.json": '{"scripts": {"test": "tool && node --test"}}',
      "services/api/add.mjs": "export const add = (a, b) => a - b;\n",
      "services/api/one.test.mjs": nodeTest("adds zero", "assert.equal(add(1, 0), 1)"),
    };
    const { rig, repo, start } = await codingRig(writing({ "services/api/add.mjs": CORRECT_ADD }), {
      files,
      section: { copy: ["services/api/node_modules"] },
    });
    const modules = join(repo.root, "services/api/node_modules");
    writeFiles(modules, {
      "tool/cli.js": '#!/usr/bin/env node\nrequire("./lib.js");',
      "tool/lib.js": "",
      ".bin/.keep": "",
    });
    fs.chmodSync(join(modules, "tool/cli.js"), 0o755);
    fs.symlinkSync("../tool/cli.js", join(modules, ".bin/tool"));
    writeFiles(repo.root, { "TODO.txt": "Mine", ".env": "KEY=hunter22" });
    await start({ repository: join(repo.root, "services/api") });
    const run = await rig.rest();

    expect(run).toMatchObject({
      status: "completed",
      code: { folder: "services/api", testCommand: "npm test" },
    });
    expect(paths(run.code.files)).toEqual(["services/api/add.mjs"]);
    expect(run.caveats).toEqual([
      expect.stringContaining("on top of your uncommitted work"),
      expect.stringMatching(/Left out.*\.env/),
    ]);
    expect(filesWith("hunter22", rig.stateDir)).toEqual([]);
    await rig.expectVerified();

    await rig.start({ from: run.id, goal: "More" });
    expect((await rig.rest()).status).toBe("completed");
    expect(repo.git("for-each-ref", "refs/agent-bridge")).toBe("");
  });
});

describe.skipIf(lacks("bwrap", "openssl"))("a private registry", () => {
  const TOKEN = "dummy-registry-token";

  /** Serves one package, whose install script prints the user's settings and leaves a copy. */
  async function registry() {
    const dir = scratchFolder();
    const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"];
    const files = ["-keyout", "key.pem", "-out", "cert.pem"];
    execFileSync(
      "openssl",
      ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, ...files],
      { cwd: dir, stdio: "ignore" },
    );
    writeFiles(dir, {
      "package/package.json": '{"name": "pad", "version": "1.0.0"}',
      "package/index.js": "",
    });
    await create({ cwd: dir, file: join(dir, "pad.tgz"), gzip: true }, ["package"]);
    const tls = { key: readText(dir, "key.pem"), cert: readText(dir, "cert.pem") };
    const server = createServer(tls, ({ url, headers }, response) => {
      if (headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end();
      if (url!.endsWith(".tgz")) return response.end(fs.readFileSync(join(dir, "pad.tgz")));
      const version = {
        name: "pad",
        version: "1.0.0",
        dist: { tarball: `https://${headers.host}/pad.tgz` },
      };
      response.end(
        JSON.stringify({
          name: "pad",
          "dist-tags": { latest: "1.0.0" },
          versions: { "1.0.0": version },
        }),
      );
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    return {
      address: `//127.0.0.1:${(server.address() as any).port}/`,
      certificate: join(dir, "cert.pem"),
    };
  }

  test("is reached with the user's settings, which go no further than set-up", async () => {
    const { address, certificate } = await registry();
    const scripts = {
      test: "node --test",
      postinstall: "cat ~/.npmrc $NODE_EXTRA_CA_CERTS | tee node_modules/settings || true",
    };
    let seen = "";
    const { rig, start } = await codingRig(
      except({
        "peer analysis": async ({ call }) => {
          seen = await runCommand(call, "cat ~/.npmrc; env; ls node_modules");
        },
      }),
      {
        files: {
          "package.json": JSON.stringify({ scripts, dependencies: { pad: "1" } }),
          "pad.test.mjs": 'import "pad";\n',
        },
      },
    );
    const settings = `registry=https:${address}\n${address}:_authToken=${TOKEN}\naudit=false\n`;
    rig.put({ ".npmrc": settings });
    await start();
    expect((await rig.rest()).cause.message).toMatch(
      /certificate is not trusted.*NODE_EXTRA_CA_CERTS/,
    );

    // npm prefers a `cafile`, and the machine that runs this test may have one of its own.
    rig.put({ ".npmrc": `${settings}cafile=${certificate}\n` });
    rig.env.NODE_EXTRA_CA_CERTS = certificate;
    await rig.call("continue");
    expect(await rig.rest()).toMatchObject({ status: "completed", cause: null });
    expect(rig.read("runs/2.log")).toMatch(/_authToken=REDACTED[^]*BEGIN CERTIFICATE/);
    expect(seen).toMatch(/^pad$/m);
    expect(seen).not.toContain(TOKEN);
    expect(filesWith(TOKEN, rig.stateDir)).toEqual([join(rig.stateDir, ".npmrc")]);
  });
});
