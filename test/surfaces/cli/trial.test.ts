import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codingMethods } from "../../../daemon/protocol/coding-api";
import { NODE_PROJECT } from "../../support/coding-script";
import { eventually, testBridge } from "../../support/daemon";
import { folderState, readText, TestRepository, writeFiles } from "../../support/git-repository";
import { lacks } from "../../support/needs";
import { processesOf } from "../../support/processes";

test.skipIf(lacks("bwrap"))(
  "doctor --repository names the grant that mends a failure, and saves what works",
  async () => {
    const bridge = testBridge({ config: "# Mine.\n" });
    const repo = new TestRepository({
      ...NODE_PROJECT.files,
      "data.test.mjs": 'import fs from "node:fs";\nfs.readFileSync("data.local");\n',
    });
    writeFiles(repo.root, { "data.local": "" });
    const before = folderState(repo.root);
    const args = ["doctor", "--repository", repo.root, "--check", "lint=true", "--save"];

    const failed = await bridge.cli(args);
    expect(failed.exitCode).toBe(1);
    expect(failed.stdout).toMatch(/tests +node --test \(proposed from[^]*1 failing of 2 tests/);
    expect(failed.stdout).toContain("Grant it with `copy: [data.local]`");
    expect(readText("/", bridge.paths.configFile)).toBe("# Mine.\n");

    bridge.writeConfig(`# Mine.\nrepositories:\n  "*":\n    copy: [data.local]\n`);
    await bridge.cli(["stop"]);
    expect(await bridge.json(args)).toMatchObject({ ok: true, savedIn: bridge.paths.configFile });
    expect(readText("/", bridge.paths.configFile)).toMatch(
      /^# Mine[^]*test: node --test[^]*lint: "true"/,
    );
    expect(folderState(repo.root)).toEqual(before);
    expect(readdirSync(join(bridge.paths.stateDir, "trials"))).toEqual([]);
    expect((await bridge.json(["status"])).disk.bytes.caches).toBeGreaterThan(0);
  },
);

test.skipIf(lacks("bwrap"))(
  "a trial ends with its caller, even while it prints nothing",
  async () => {
    const bridge = testBridge();
    const { root: repository } = new TestRepository({ "a.txt": "" });
    const testCommand = `sleep 600; echo ${bridge.home}/silent`;
    const running = () => processesOf(`${bridge.home}/silent`);
    const client = await bridge.connect();
    const trial = client.call(codingMethods.trial, { repository, testCommand, subject: "silent" });
    await eventually(() => expect(running()).not.toEqual([]));

    client.close();
    await expect(trial).rejects.toThrow("connection to the daemon was lost");
    await eventually(() => expect(running()).toEqual([]));
    await eventually(() => expect(readdirSync(join(bridge.paths.stateDir, "trials"))).toEqual([]));
  },
);
