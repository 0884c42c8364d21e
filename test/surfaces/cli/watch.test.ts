import { expect, it } from "vitest";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { openStore } from "../../../daemon/store/open-store";
import { testBridge } from "../../support/daemon";
import { addAgents, inBackground, occurrences } from "./support";

/** A run whose first turn never ends. */
async function heldRun() {
  const bridge = testBridge();
  addAgents(bridge).ant.behave({ steps: [{ hold: "for ever" }] });
  const { id } = await (await bridge.connect()).call(collaborationMethods.start, { goal: "Hold" });
  const say = async (text: string) =>
    (await bridge.connect()).call(collaborationMethods.say, { id, text });
  return { bridge, id, say };
}

it("goes on after a killed daemon and after stop and start, with no gap or repeat", async () => {
  const { bridge, id, say } = await heldRun();
  await say("before the watch");
  const { child, shows } = inBackground(bridge, ["watch", id]);
  await shows("before the watch");

  await bridge.kill();
  await shows("Starting it again");
  await say("after the kill");
  await shows("after the kill");

  await bridge.stop();
  await bridge.json(["start"]);
  await bridge.json(["say", id, "after the stop"]);
  await bridge.json(["cancel", id]);

  const { exitCode, stdout } = await child;
  expect(exitCode).toBe(1);
  const once = [
    "== scope ==",
    "before the watch",
    "after the kill",
    "after the stop",
    "Cancelled:",
  ];
  expect(once.map((text) => occurrences(stdout, text))).toEqual([1, 1, 1, 1, 1]);
  expect(stdout).toMatch(/is paused[^]*is running[^]*is cancelled/);
});

it("leaves a stopped daemon stopped, and says how to go on", async () => {
  const { bridge, id } = await heldRun();
  const { child, shows } = inBackground(bridge, ["watch", id]);
  await shows("ant is working");
  await bridge.stop();

  const { exitCode, stderr } = await child;
  expect(exitCode).toBe(1);
  expect(stderr).toContain(`agent-bridge start && agent-bridge watch ${id}`);
  expect(bridge.daemonPid()).toBeUndefined();
});

it("still shows the messages once the events are gone, and Ctrl-C only detaches", async () => {
  const { bridge, id, say } = await heldRun();
  await say("long ago");
  await bridge.stop();
  const store = await openStore(bridge.paths.database);
  await store.write(() => store.run("DELETE FROM events WHERE id < (SELECT max(id) FROM events)"));
  await store.close();
  await bridge.json(["start"]);

  const { child, shows } = inBackground(bridge, ["watch", id]);
  await shows("no longer kept");
  await say("just now");
  await shows("just now");
  child.kill("SIGINT");

  const { exitCode, stdout } = await child;
  expect(exitCode).toBe(130);
  expect(stdout).toMatch(/│ long ago[^]*│ just now[^]*Detached/);
  expect(occurrences(stdout, "long ago")).toBe(1);
  expect((await bridge.json(["collaboration", id])).status).toBe("running");
});
