import { expect, it } from "vitest";
import { eventually } from "../support/daemon";
import { ownChat } from "../support/mattermost/rig";
import { script } from "../support/scripted-worker";
import { startRig } from "./rig";

it.each([
  ["a good file", {}],
  ["a file with a typo", { modle: "large" }],
])("lowers access at once from %s, and stops a turn that has more", async (_file, typo) => {
  const rig = await startRig({ section: { access: "write", hot_reload: false } });
  const running = rig.start("thread", script({ hold: "gate" }));
  await rig.agent.holding("gate");

  rig.configure({ access: "read-only", hot_reload: false, ...typo });
  await rig.hurryUntil(() => expect(rig.registry.settings("echo").access).toBe("read-only"));
  expect((await running.result).failure.message).toContain("took access away");

  rig.configure({ access: "full", hot_reload: false });
  await rig.hurryUntil(() => expect(rig.status().problem).toContain("agent-bridge reload echo"));
  expect(rig.registry.settings("echo").access).toBe("read-only");
});

it("gives no turn the access that was taken away just before it", async () => {
  const rig = await startRig({ section: { access: "write" } });
  rig.configure({ access: "read-only" });
  rig.registry.catchUpWithConfig();
  expect(rig.registry.settings("echo").access).toBe("read-only");
});

it("loses no turn while the config is empty, as it is while it is saved", async () => {
  const rig = await startRig();
  const running = rig.start("thread", script({ hold: "gate" }));
  const queued = rig.start("thread", "Next");
  await rig.agent.holding("gate");

  rig.bridge.writeConfig("");
  await rig.hurryUntil(() => expect(rig.status().problem).toContain("is empty"));
  rig.agent.release("gate");
  expect([(await running.result).status, (await queued.result).status]).toEqual([
    "completed",
    "completed",
  ]);
});

it("tells a chat that the config is broken, with the answer", async () => {
  const chat = await ownChat();
  chat.configure({ notfiy: "ada" });
  await eventually(async () => expect(await chat.ask("!status")).toContain("notfiy"));
  const post = chat.server.dm(chat.server.ada, "Hello");
  expect((await chat.answerTo(post, "Hello")).message).toContain("notfiy");
});

it("lets a turn run on when its root is widened, and stops it when that root goes", async () => {
  const rig = await startRig({ section: { access: "write", roots: ["~"], hot_reload: false } });
  const running = rig.start("thread", script({ hold: "gate" }));
  await rig.agent.holding("gate");

  rig.configure({ access: "write", roots: ["~/.."], hot_reload: false });
  await rig.hurryUntil(() => expect(rig.status().problem).toContain("roots"));
  expect(rig.registry.settings("echo").roots).toEqual([rig.bridge.home]);

  rig.configure({ access: "write", hot_reload: false });
  await rig.hurryUntil(() => expect(running.hasEnded()).toBe(true));
  expect((await running.result).failure.message).toContain("took access away");
});
