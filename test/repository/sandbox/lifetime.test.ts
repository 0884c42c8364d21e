import { spawn } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { eventually } from "../../support/daemon";
import { readText, writeFiles, writeScripts } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";
import { lacks } from "../../support/needs";
import { processesOf } from "../../support/processes";
import { noLedger, setUp, SYSTEM_PATH } from "./fixture";

/** A process that names the folder, so that the test can find it. */
const linger = (root: string) => `bash -c 'touch started; sleep 600; : ${root}'`;
const started = (root: string) =>
  eventually(() => expect(fs.existsSync(`${root}/started`)).toBe(true));
const allGone = (root: string) => eventually(() => expect(processesOf(root)).toEqual([]));

describe.each(["auto", "none"] as const)("with sandbox: %s", (sandbox) => {
  const grants = { sandbox };
  const skip = sandbox === "auto" && lacks("bwrap");
  // Without the sandbox, one that leaves its group is the ledger's to find.
  const escape = sandbox === "auto" ? "setsid" : "";

  test.skipIf(skip)("a command ends at its time limit, on abort, or with its shell", async () => {
    const { root, run } = setUp();
    const background = `${escape} ${linger(root)} & until [ -e started ]; do sleep 0.01; done`;
    expect(await run(`${background}; exit 7`, { grants })).toMatchObject({ exitCode: 7 });
    await allGone(root);
    expect(await run(linger(root), { grants, timeoutMs: 200 })).toMatchObject({
      outcome: "timed_out",
      exitCode: null,
    });
    writeFiles(root, { started: null });

    const controller = new AbortController();
    const running = run(`echo early; ${background}; wait`, { grants, signal: controller.signal });
    await started(root);
    expect(processesOf(root)).not.toEqual([]);
    controller.abort();
    expect(await running).toMatchObject({ outcome: "aborted", output: "early\n" });
    await allGone(root);
  });

  test.skipIf(skip)("a command dies with the daemon", async () => {
    const root = scratchFolder();
    const request = { command: `${escape} ${linger(root)}; :`, root, grants, timeoutMs: 600_000 };
    const contents = `
      import { Sandbox } from "./daemon/repository/sandbox/sandbox";
      const ledger = { open: async () => ({ env: {}, add() {}, end() {} }) };
      new Sandbox(ledger).run(${JSON.stringify(request)});`;
    const home = scratchFolder();
    const outfile = join(home, "daemon.cjs");
    await build({ stdin: { contents, resolveDir: "." }, bundle: true, platform: "node", outfile });
    const env = { PATH: SYSTEM_PATH, HOME: home, TMPDIR: home };
    const daemon = spawn(process.execPath, [outfile], { env });
    onTestFinished(() => void daemon.kill("SIGKILL"));
    await started(root);
    expect(processesOf(root)).not.toEqual([]);
    daemon.kill("SIGKILL");
    await allGone(root);
  });
});

test("a command that cannot be recorded never starts", async () => {
  const family = {
    ...(await noLedger.open("")),
    add: () => Promise.reject(new Error("disk full")),
  };
  const { root, control } = setUp(undefined, { open: async () => family });
  await expect(control("touch ran")).rejects.toThrow("disk full");
  expect(fs.readdirSync(root)).toEqual([]);
});

test("output keeps its start and end as plain text, and the log is capped", async () => {
  const { home, run } = setUp();
  const logFile = join(home, "logs/run.log");
  const command = `printf '\\033[31mfirst\\n\\a' >&2; yes middle | head -c 12000000; echo last`;
  const { output, omittedBytes } = await run(command, { grants: { sandbox: "none" }, logFile });
  expect(output).toMatch(/^first\nmiddle\n[^]*bytes of output left out[^]*last\n$/);
  expect(output.length).toBeLessThan(33_000);
  expect(omittedBytes).toBe(12_000_017 - 32 * 1024);
  const log = readText(home, "logs/run.log");
  expect(log.length).toBeLessThan(10.1 * 1024 * 1024);
  expect(log.endsWith("last\n")).toBe(true);
});

test.runIf(process.platform === "linux").each([
  ["cannot start", "echo 'No permissions to create new namespace'; exit 1", "No permissions"],
  [
    "confines nothing",
    'while [ "$1" != -- ]; do shift; done; shift; exec "$@"',
    "a write and a read and a connection",
  ],
])("a sandbox that %s is refused, with the fix", async (_, script, reason) => {
  const { home, root, sandbox, run } = setUp((home) => ({ PATH: `${home}/bin:${SYSTEM_PATH}` }));
  writeScripts(home, { "bin/bwrap": script });
  await expect(run("touch ran")).rejects.toThrow(new RegExp(`${reason}.*Install.*sandbox: none`));
  expect(fs.readdirSync(root)).toEqual([]);
  expect(await sandbox.check({ sandbox: "none" })).toBe("none");
});
