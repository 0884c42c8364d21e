// On the engine of the Node that runs it. CI runs it on Node 20 and on Node 22.
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import type { DaemonClient } from "../../daemon/client/client";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import { lockHolder } from "../../daemon/client/daemon-lock";
import { eventually } from "../support/daemon";
import { preparedChat } from "../support/mattermost/rig";
import { MountSpace } from "../support/mount-space";
import { lacks } from "../support/needs";
import { HELD_REPORT, script } from "../support/scripted-worker";
import { expectIntact } from "./database";

const DISK_BYTES = 48 * 2 ** 20;
const BLOCK_BYTES = 4096;
const DISK_FULL = { code: "disk_full", message: expect.stringMatching(/disk is full.*Free some/) };

/** The real daemon, connected to a stand-in Mattermost, with its state on a small tmpfs. */
async function onSmallDisk() {
  const rig = await preparedChat();
  const { stateDir } = rig.bridge.paths;
  fs.mkdirSync(stateDir);
  const mount = ["--size", String(DISK_BYTES), "--perms", "0700", "--tmpfs", stateDir];
  const space = await MountSpace.open(mount, rig.bridge.env);
  await space.json(["start"]);
  rig.client = await space.connect();
  await rig.reaches("connected");

  const ballast = join(space.paths.stateDir, "ballast");
  const disk = {
    fill: () =>
      expect(() => fs.appendFileSync(ballast, Buffer.alloc(DISK_BYTES))).toThrow("ENOSPC"),
    free: (bytes = Infinity) =>
      fs.truncateSync(ballast, Math.max(0, fs.statSync(ballast).size - bytes)),
    /** Stops the daemon. */
    async expectIntactDatabase() {
      await space.json(["stop"]);
      const copy = join(rig.bridge.home, "copy.sqlite");
      fs.copyFileSync(space.paths.database, copy);
      await expectIntact(copy);
    },
  };
  return { rig, space, disk };
}

function send(client: DaemonClient, thread: string, text: string) {
  return client.call(conversationMethods.send, { thread, text });
}

function expectAnswers(client: DaemonClient, thread: string, answers: string[]) {
  return eventually(async () => {
    const { turns } = await client.call(conversationMethods.get, { thread, limit: 1000 });
    expect(turns.map(({ answer }) => answer)).toEqual(answers);
  });
}

describe.skipIf(lacks("bwrap"))("on a full disk", () => {
  test("requests are refused with the cause, and all work goes on once there is room", async () => {
    const { rig, space, disk } = await onSmallDisk();
    const { client, server } = rig;
    rig.two.behave(HELD_REPORT);
    const seats = { initiator: { agent: "two" }, peer: { agent: "two" } };
    const { id, dir } = await client.call(collaborationMethods.start, { goal: "Sky?", ...seats });
    await send(client, "busy", script({ hold: "turn" }, { say: "first" }));
    await send(client, "busy", "second");
    await rig.one.holding("turn");
    await eventually(async () => {
      expect((await client.call(collaborationMethods.live, { id })).turns).toHaveLength(2);
    });

    disk.fill();
    await expect(send(client, "busy", "x".repeat(100_000))).rejects.toMatchObject(DISK_FULL);
    const refused = await space.cli(["new", "--goal", "y".repeat(40_000), "--json"]);
    expect([refused.exitCode, JSON.parse(refused.stdout).error]).toEqual([1, DISK_FULL]);
    rig.one.release("turn");
    rig.two.release("analysis");
    const post = server.dm(server.ada, "From chat");
    await eventually(async () => {
      expect((await rig.status()).reason).toContain("disk is full");
      expect((await client.call(collaborationMethods.live, { id })).turns).toEqual([]);
    });
    const { turns } = await client.call(conversationMethods.get, { thread: "busy" });
    expect(turns.map(({ status }) => status)).toEqual(["running", "queued"]);
    expect(server.reactions.get(post.id) ?? []).toEqual([]);

    disk.free();
    await expectAnswers(client, "busy", ["first", "second"]);
    await rig.answerTo(post, "From chat");
    await eventually(async () => {
      const { status, cause } = await client.call(collaborationMethods.summary, { id });
      // If room came back between a failed write and the next.
      if (cause?.code === "disk_full") await client.call(collaborationMethods.continue, { id });
      expect(status).toBe("completed");
    });
    expect((await space.json(["verify", dir])).ok).toBe(true);
    expect((await space.json(["collaborations"])).collaborations).toHaveLength(1);
    await disk.expectIntactDatabase();
  });

  test("a request that took the last of the room runs by itself once there is more", async () => {
    const { rig, disk } = await onSmallDisk();
    // A worker cannot start on a full disk, and its turn then fails with that cause.
    await send(rig.client, "first", "Starts the worker");
    await expectAnswers(rig.client, "first", ["Starts the worker"]);
    disk.fill();
    const isTaken = () =>
      send(rig.client, "last", "Just fits").catch(
        (error) => void expect(error).toMatchObject(DISK_FULL),
      );
    let refusals = 0;
    for (; !(await isTaken()); refusals++) disk.free(BLOCK_BYTES);
    expect(refusals).toBeGreaterThan(0);
    // Its next write must meet the full disk.
    await delay(200);

    disk.free();
    await expectAnswers(rig.client, "last", ["Just fits"]);
    await disk.expectIntactDatabase();
  });

  test("a start after a crash names the disk until there is room, and has lost nothing", async () => {
    const { rig, space, disk } = await onSmallDisk();
    await send(rig.client, "kept", "Stored before");
    await expectAnswers(rig.client, "kept", ["Stored before"]);
    const { pid } = await rig.client.call(daemonMethods.status, {});
    disk.fill();
    process.kill(pid, "SIGKILL");
    await eventually(() => expect(lockHolder(space.paths)).toBeUndefined());

    let refusals = 0;
    for (let bytes = BLOCK_BYTES; ; bytes *= 3, refusals++) {
      const { exitCode, stdout } = await space.cli(["start", "--json"]);
      if (exitCode === 0) break;
      expect(JSON.parse(stdout).error).toEqual(DISK_FULL);
      disk.free(bytes);
    }
    expect(refusals).toBeGreaterThan(0);

    disk.free();
    const client = await space.connect();
    await send(client, "kept", "Sent after");
    await expectAnswers(client, "kept", ["Stored before", "Sent after"]);
    await disk.expectIntactDatabase();
  });
});
