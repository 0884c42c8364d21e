import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { agentMethods } from "../../daemon/protocol/agents-api";
import { script } from "../support/scripted-worker";
import { ownRig, sharedRig } from "./rig";

const rig = sharedRig();

describe("the directory", () => {
  it("is the agent's own until a request names one inside its roots", async () => {
    expect((await rig.report("cwd")).cwd).toBe(join(rig.bridge.paths.workspacesDir, "one"));
    await rig.call("configure", { thread: "cwd", cwd: "~/code" });
    expect((await rig.report("cwd", { cwd: "shop" })).cwd).toBe(join(rig.code, "shop"));
    expect((await rig.report("cwd")).cwd).toBe(join(rig.code, "shop"));
  });

  it("cannot leave the roots by name, by a shared prefix or by a link", async () => {
    fs.mkdirSync(`${rig.code}-private`);
    fs.symlinkSync(rig.bridge.home, join(rig.code, "link"));
    for (const cwd of [`${rig.code}/..`, `${rig.code}-private`, join(rig.code, "link")]) {
      await expect(rig.send("escape", "hi", { cwd })).rejects.toThrow("agents.one.roots");
    }
    const missing = rig.send("escape", "hi", { cwd: join(rig.code, "missing") });
    await expect(missing).rejects.toThrow("There is no directory");
  });

  it("is never the bridge's state folder, even inside a root", async () => {
    const own = await ownRig();
    own.configure({ roots: [own.bridge.home] });
    await own.client.call(agentMethods.reload, { agent: "one" });
    const inState = own.send("state", "hi", { cwd: own.bridge.paths.logsDir });
    await expect(inState).rejects.toThrow("Agent Bridge's own files");
  });

  it("is checked again when a queued turn starts", async () => {
    const cwd = join(rig.code, "swapped");
    fs.mkdirSync(cwd);
    await rig.busy("swapped");
    const queued = await rig.send("swapped", "hi", { cwd });
    fs.rmdirSync(cwd);
    fs.symlinkSync(rig.bridge.home, cwd);
    rig.one.release("swapped");
    expect((await rig.ended(queued)).failure?.message).toContain("may not work in");
    expect(rig.requestsFor(queued)).toEqual([]);
  });
});

describe("access", () => {
  it("can be lowered for one turn, and never raised", async () => {
    expect((await rig.report("access", { access: "read-only" })).access).toBe("read-only");
    expect((await rig.report("access")).access).toBe("ask");
    await expect(rig.send("access", "hi", { access: "write" })).rejects.toThrow("not raise");
  });

  it("follows a reload, not the file, and a lower level reaches queued turns", async () => {
    const own = await ownRig();
    await own.busy("lowered");
    const queued = await own.send("lowered", script({ report: true }));
    own.configure({ access: "write" });
    await own.client.call(agentMethods.reload, { agent: "two" });
    await expect(own.send("lowered", "hi", { access: "write" })).rejects.toThrow("not raise");

    own.configure({ access: "read-only" });
    await own.client.call(agentMethods.reload, { agent: "one" });
    own.one.release("lowered");
    expect(JSON.parse((await own.ended(queued)).answer!).access).toBe("read-only");
  });
});

describe("sessions", () => {
  it("keeps a thread's model, until it is reset or the agent changes", async () => {
    await rig.call("configure", { thread: "model", model: "large" });
    expect((await rig.report("model")).model).toBe("large");
    expect((await rig.report("model", { model: null })).model).toBeUndefined();
    await rig.call("configure", { thread: "model", model: "large" });
    expect((await rig.report("model", { agent: "two" })).model).toBeUndefined();
  });

  it("hands the conversation to a new agent once, and leaves queued turns with the old", async () => {
    await rig.busy("switch");
    const queued = await rig.send("switch", "The code word is heron");
    const switched = await rig.send("switch", script({ say: "Noted" }), { agent: "two" });
    rig.one.release("switch");

    expect((await rig.ended(switched)).notices).toEqual([
      expect.stringContaining("two takes over from one"),
    ]);
    expect(await rig.ended(queued)).toMatchObject({ agent: "one", status: "completed" });
    const [{ prompt, session }] = rig.requestsFor(switched);
    expect(prompt).toMatch(/"answer":"done".*"user":"The code word is heron"/s);
    expect(session.cwd).toBe(join(rig.bridge.paths.workspacesDir, "two"));
    await rig.one.waitFor("released", { key: rig.requestsFor(queued)[0].session.key });

    expect((await rig.ask("switch", "plain")).answer).toBe("plain");
    const back = await rig.ask("switch", script({ say: "Back" }), { agent: "one" });
    expect(rig.requestsFor(back)[0].prompt).toMatch(/heron.*"answer":"Noted"/s);
  });

  it("hands over again if the first turn of the new agent fails", async () => {
    await rig.ask("failed switch", "heron");
    await rig.ask("failed switch", script({ fail: "model_error" }), { agent: "two" });
    const next = await rig.ask("failed switch", script({ say: "ok" }));
    expect(rig.requestsFor(next)[0].prompt).toContain('"user":"heron"');
  });

  it("hands over the newest turns of a conversation that is too long", async () => {
    for (const word of ["oldest", "middle", "newest"]) {
      await rig.ask("long", `${word} ${"x".repeat(100_000)}`);
    }
    const [{ prompt }] = rig.requestsFor(await rig.ask("long", "Go on", { agent: "two" }));
    expect(prompt).toMatch(/Older turns are left out.*middle.*newest/s);
    expect(prompt).not.toContain("oldest x");
    expect(prompt.length).toBeLessThan(201_000);
  });

  it("refuses a switch to an agent that may not work in the directory that was named", async () => {
    await rig.ask("pinned", "hi", { cwd: rig.code });
    await expect(rig.send("pinned", "hi", { agent: "two" })).rejects.toThrow("two may not work");
    expect((await rig.call("get", { thread: "pinned" })).agent).toBe("one");
  });

  it("starts a new session that knows nothing", async () => {
    const before = await rig.report("afresh");
    await rig.call("newSession", { thread: "afresh" });
    const turn = await rig.ask("afresh", "plain");
    expect(turn).toMatchObject({ answer: "plain", notices: [] });
    expect(await rig.report("afresh")).toMatchObject({ history: ["plain"] });
    expect((await rig.call("get", { thread: "afresh" })).sessionId).not.toBe(before.sessionId);
  });

  it("tries a fresh session only once for a turn", async () => {
    await rig.ask("always lost", "first");
    const turn = await rig.ask("always lost", script({ fail: "session_lost" }));
    expect(turn.failure?.code).toBe("session_lost");
    expect(rig.requestsFor(turn)).toHaveLength(2);
  });
});
