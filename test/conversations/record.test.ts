import { expect, it } from "vitest";
import { script } from "../support/scripted-worker";
import { sharedRig } from "./rig";

const rig = sharedRig();

it("keeps what a stopped turn had written, and not as its answer", async () => {
  const turn = await rig.send("half", script({ say: "Half an ans" }, { hold: "half" }));
  await rig.one.holding("half");
  await rig.call("stop", { thread: "half" });
  expect(await rig.ended(turn)).toMatchObject({ answer: null, unfinished: "Half an ans" });
  expect(await rig.ask("half", "whole")).not.toHaveProperty("unfinished");
});

it("gives the answered requests of the turns that it gives", async () => {
  const turn = await rig.send("asked", script({ question: "Which?" }));
  const { id } = await rig.inquiry("asked");
  expect((await rig.call("get", { thread: "asked" })).closedInquiries).toEqual([]);
  await rig.call("answer", { inquiry: id, answer: "That one" });
  await rig.ended(turn);
  await rig.ask("asked", "next");

  const { closedInquiries } = await rig.call("get", { thread: "asked" });
  expect(closedInquiries).toMatchObject([{ request: { text: "Which?" }, answer: "That one" }]);
  expect((await rig.call("get", { thread: "asked", limit: 1 })).closedInquiries).toEqual([]);
});
