// On the engine of the Node that runs it. CI runs it on Node 20 and on Node 22.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { extract } from "tar";
import { describe, expect, test } from "vitest";
import { VERSION } from "../../daemon/protocol/version";
import { openStore } from "../../daemon/store/open-store";
import { expectIntact } from "../faults/database";
import { receiptsOf } from "../routines/rig";
import { eventually } from "../support/daemon";
import { type ChatRig, preparedChat } from "../support/mattermost/rig";
import { lacks } from "../support/needs";
import { script } from "../support/scripted-worker";
import { seatModule } from "../surfaces/mattermost/seat-module";
import {
  atNeutralHome,
  callByName,
  MANIFEST,
  type Manifest,
  RELEASES,
  runReaches,
} from "./fixture";

/** Worded or worked out anew at each reading, so a release may change them. */
const NOT_STORED = ["scheduleInWords", "checks"];

function readManifest(home: string): Manifest {
  const text = readFileSync(join(home, MANIFEST), "utf8");
  return JSON.parse(text, (key, value) => (NOT_STORED.includes(key) ? undefined : value));
}

/** If a migration renames a table or moves its rows, say so here. */
async function expectEveryRow(database: string, { rowCounts }: Manifest): Promise<void> {
  const store = await openStore(database);
  const count = (table: string) => store.get(`SELECT count(*) AS n FROM ${table}`)!.n;
  const found = Object.fromEntries(Object.keys(rowCounts).map((table) => [table, count(table)]));
  await store.close();
  expect(found).toEqual(rowCounts);
}

async function continueRuns(rig: ChatRig, { paused, waiting, degraded }: Manifest["runs"]) {
  const { client } = rig;
  const module = seatModule(rig.bridge.home);
  for (const agent of [rig.one, rig.two]) agent.behave({ module });
  await callByName(client, "collaboration/continue", { id: paused });
  await callByName(client, "collaboration/continue", { id: degraded });
  await callByName(client, "collaboration/decide", { id: waiting, item: "Q1", text: "Ours." });
  for (const id of [paused, waiting, degraded]) await runReaches(client, id, "completed");
  for (const agent of [rig.one, rig.two]) agent.behave({});
}

async function continueThread({ client }: ChatRig): Promise<void> {
  const { sessionId } = await callByName(client, "thread/get", { thread: "kept" });
  const { id } = await callByName(client, "thread/send", {
    thread: "kept",
    text: script({ report: true }),
  });
  const { status, failure, answer } = await eventually(async () => {
    const turn = await callByName(client, "thread/turn", { turn: id });
    expect(turn.endedAt, turn.status).not.toBeNull();
    return turn;
  });
  expect({ status, failure }).toEqual({ status: "completed", failure: null });
  expect(JSON.parse(answer)).toMatchObject({ sessionId });
}

test("this release has a fixture", () => {
  expect(existsSync(join(RELEASES, `${VERSION}.tar.gz`)), "Run `npm run fixture`").toBe(true);
});

describe.skipIf(lacks("bwrap"))("the state folder", () => {
  test.each(readdirSync(RELEASES))("in %s opens whole, and its work goes on", async (release) => {
    const rig = await preparedChat();
    const { home, paths } = rig.bridge;
    await extract({ file: join(RELEASES, release), cwd: home, strict: true });
    const manifest = readManifest(home);
    const { runs } = manifest;
    await expectEveryRow(paths.database, manifest);

    const space = await atNeutralHome(rig);
    const expectVerified = async (ids: string[]) => {
      for (const id of ids) {
        const { ok, checks } = await callByName(rig.client, "collaboration/verify", { id });
        expect(ok, JSON.stringify(checks)).toBe(true);
      }
    };
    rig.server.fault = () => 502;
    await space.json(["collaborations"]);
    rig.client = await space.connect();
    await expectVerified([runs.report, runs.coding, runs.review]);
    for (const { method, params, result } of manifest.answers) {
      const about = `${method} ${JSON.stringify(params)}`;
      expect(await callByName(rig.client, method, params), about).toMatchObject(result);
    }

    rig.server.fault = () => undefined;
    await eventually(async () => {
      const states = (await receiptsOf(rig.client, "triage")).map(({ delivery }) => delivery.state);
      expect(states).toEqual(["delivered", "delivered"]);
    });
    expect(rig.server.botPosts()).toMatchObject([
      { message: expect.stringContaining("Two TODOs") },
    ]);
    await space.json(["start"]);
    expect((await callByName(rig.client, "routine/get", { name: "triage" })).status).toBe("active");
    await continueRuns(rig, runs);
    await continueThread(rig);
    expect(await space.json(["adopt", runs.coding])).toMatchObject({ branch: expect.any(String) });
    await expectVerified(Object.values(runs));

    // No snapshot stays where `git push --mirror` would send it, and none is lost.
    const repository = join(home, "my project");
    const git = (...args: string[]) => execFileSync("git", ["-C", repository, ...args]).toString();
    await eventually(() => expect(git("for-each-ref")).not.toContain("/snapshot"));
    git("gc", "-q", "--prune=now");
    const fix = await callByName(rig.client, "collaboration/start", { from: runs.review });
    await eventually(async () => {
      const { code } = await callByName(rig.client, "collaboration/get", { id: fix.id });
      expect(code.runs[0]).toMatchObject({ purpose: "base", outcome: "passed" });
    });
    await callByName(rig.client, "collaboration/cancel", { id: fix.id });

    await space.json(["stop"]);
    await expectIntact(paths.database);
  });
});
