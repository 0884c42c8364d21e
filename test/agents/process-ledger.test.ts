import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pino } from "pino";
import { describe, expect, it, onTestFinished } from "vitest";
import { ProcessLedger } from "../../daemon/agents/process-ledger";
import { listWithPs } from "../../daemon/agents/process-table";
import { openStore } from "../../daemon/store/open-store";
import { eventually, testBridge } from "../support/daemon";
import { isRunning } from "../support/processes";

async function setUp() {
  const { home } = testBridge();
  const store = await openStore(join(home, "ledger.sqlite"));
  onTestFinished(() => store.close());
  const newLedger = () => new ProcessLedger(store, pino({ enabled: false }));

  /** Runs a shell script that prints one pid, as the leader of a new group. */
  async function run(script: string, env: Record<string, string> = {}) {
    const shell = spawn("/bin/sh", ["-c", script], {
      env: { HOME: home, PATH: "/usr/bin:/bin", NODE: process.execPath, ...env },
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    onTestFinished(() => void shell.kill("SIGKILL"));
    const [line] = await once(shell.stdout, "data");
    return { leader: shell.pid!, printed: Number(String(line)) };
  }
  return { store, newLedger, run };
}

const inOwnSession = (env: string) =>
  `"$NODE" -e 'const child = require("child_process").spawn("/bin/sleep", ["60"], { detached: true, stdio: "ignore", env: ${env} }); console.log(child.pid); if (process.argv[1]) child.unref()'`;

describe("recovery", () => {
  it.each([
    ["an orphan in the group, with no marker", `(env -i sleep 60 & echo $!); exec sleep 60`],
    ["a child in its own session, with no marker", inOwnSession("{}")],
    ["a process that ignores SIGTERM", `trap "" TERM; sleep 60 & echo $!; wait`],
  ])("ends %s", async (_, script) => {
    const { newLedger, run, store } = await setUp();
    const family = await newLedger().open("test");
    const { leader, printed } = await run(script);
    await family.add(leader);
    expect([leader, printed].filter(isRunning)).toHaveLength(2);

    await newLedger().recover();

    expect([leader, printed].filter(isRunning)).toEqual([]);
    expect(store.all("SELECT * FROM process_families")).toEqual([]);
  });

  it("ends an orphan in its own session by its marker, and spares another family's", async () => {
    const [ours, theirs] = [await setUp(), await setUp()];
    const orphanOf = async ({ newLedger, run }: typeof ours) => {
      const family = await newLedger().open("test");
      const { leader, printed } = await run(`${inOwnSession("process.env")} leave`, family.env);
      await eventually(() => expect(isRunning(leader)).toBe(false));
      return { family, pid: printed };
    };
    const [own, other] = await Promise.all([orphanOf(ours), orphanOf(theirs)]);

    await ours.newLedger().recover();
    expect([own.pid, other.pid].filter(isRunning)).toEqual([other.pid]);
    await other.family.end();
    expect(isRunning(other.pid)).toBe(false);
  });

  it("never ends a process that has merely been given a recorded pid", async () => {
    const { newLedger, run, store } = await setUp();
    const family = await newLedger().open("test");
    const { leader } = await run("echo $$; exec sleep 60");
    await family.add(leader);
    const leaders = JSON.stringify([{ pid: leader, identity: "an earlier process" }]);
    await store.write(() => store.run("UPDATE process_families SET leaders = ?", [leaders]));

    await newLedger().recover();

    expect(isRunning(leader)).toBe(true);
    expect(store.all("SELECT * FROM process_families")).toEqual([]);
  });
});

it("reads parents and groups from ps, as it must where there is no /proc", async () => {
  const { leader } = await (await setUp()).run("echo $$; exec sleep 60");
  const row = { pid: leader, parent: process.pid, group: leader, startOrder: 0 };
  expect(await listWithPs()).toContainEqual(row);
});
