import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { except } from "../fake-agents";
import { openRig } from "../rig";

describe("starting", () => {
  test("makes one run of a request that is repeated with its key", async () => {
    const rig = await openRig();
    const together = await Promise.all([1, 2, 3].map(() => rig.start({ idempotencyKey: "k" })));
    const later = await rig.start({ idempotencyKey: "k" });

    expect(new Set([...together, later].map(({ id }) => id)).size).toBe(1);
    expect((await rig.call("list")).collaborations).toHaveLength(1);
    await expect(rig.start({ idempotencyKey: "k", goal: "Other" })).rejects.toThrow(/another goal/);
  });

  test("spends and keeps nothing if an agent cannot work", async () => {
    const rig = await openRig();
    rig.agents.loggedOut = ["two"];
    await expect(rig.start()).rejects.toThrow("two is logged out");
    rig.agents.available = ["one"];
    await expect(rig.start()).rejects.toThrow(/Only one was found.*"peer.agent" set to "one"/);

    expect(rig.agents.turns).toEqual([]);
    expect((await rig.call("list")).collaborations).toEqual([]);
  });

  test("checks a request as a start would, and stores no run", async () => {
    const rig = await openRig();
    expect(await rig.call("check", { goal: "Why?", budget: { turns: 3 } })).toMatchObject({
      agents: { initiator: "one", peer: "two" },
      budget: { turns: 3, rounds: 5 },
    });
    rig.agents.loggedOut = ["two"];
    await expect(rig.call("check", { goal: "Why?" })).rejects.toThrow("two is logged out");
    expect((await rig.call("list")).collaborations).toEqual([]);
  });

  test("seats whichever agent is named, with its model, and one agent twice", async () => {
    const rig = await openRig();
    const named = await rig.start({ initiator: { agent: "two", model: "big", effort: "high" } });
    await rig.rest();
    expect(named.agents).toEqual({ initiator: "two", peer: "one" });
    expect(rig.agents.turns[0].order.session).toMatchObject({ model: "big", effort: "high" });

    await rig.start({ initiator: { agent: "one" }, peer: { agent: "one" } });
    const { status, seats } = await rig.rest();
    expect(status).toBe("completed");
    expect(seats[0].sessionId).not.toBe(seats[1].sessionId);
  });

  test("gives ids that can be abbreviated, and lists them in pages", async () => {
    const rig = await openRig();
    const ids = [];
    for (let count = 0; count < 3; count++)
      ids.unshift((await rig.start({ budget: { turns: 1 } })).id);

    const first = await rig.call("list", { limit: 2 });
    const second = await rig.call("list", { limit: 2, cursor: first.nextCursor });
    expect([...first.collaborations, ...second.collaborations].map(({ id }) => id)).toEqual(ids);
    expect(second.nextCursor).toBeNull();
    expect((await rig.call("summary", { id: ids[0].slice(0, 8).toUpperCase() })).id).toBe(ids[0]);
    await expect(rig.call("summary", { id: "%" })).rejects.toThrow(/No collaboration has an id/);
  });
});

describe("files from the user", () => {
  test.each([
    ["UTF-8", Buffer.from("Le ciel\nest bleu ☀")],
    ["UTF-8 with a BOM and CRLF", Buffer.from("\uFEFFLe ciel\r\nest bleu ☀")],
    ["UTF-8 that holds U+FFFD", Buffer.from("Le ciel\nest bleu ☀ \uFFFD")],
    ["UTF-16", Buffer.from("\uFEFFLe ciel\r\nest bleu ☀", "utf16le")],
  ])("in %s can be read and quoted, but not misquoted", async (_encoding, bytes) => {
    const answers: string[] = [];
    const rig = await openRig(
      except({
        "peer analysis": async ({ call }) => {
          const evidence = { claim: "Blue", source: "my notes.txt" };
          answers.push(await call("source_read", { name: "my notes.txt" }));
          answers.push(await call("source_read", { name: "../metadata.json" }));
          answers.push(await call("evidence_add", { ...evidence, quote: "Le ciel est vert" }));
          answers.push(await call("evidence_add", { ...evidence, quote: "Le ciel est bleu" }));
        },
      }),
    );
    await rig.start({ sources: rig.put({ "my notes.txt": bytes }) });
    const { evidence } = await rig.rest();

    expect(answers).toEqual([
      expect.stringMatching(/^Le ciel\r?\nest bleu ☀( \uFFFD)?$/),
      expect.stringMatching(/no such file/),
      expect.stringMatching(/quote is not in/),
      expect.stringMatching(/Recorded as/),
    ]);
    const piece = evidence.find(({ addedBy }) => addedBy === "peer");
    expect(piece).toMatchObject({ researched: true, quoteChecked: true, check: null });
    expect(readdirSync(rig.path("source"))).toEqual(["my notes.txt"]);
  });
});
