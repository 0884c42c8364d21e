import { expect, it } from "vitest";
import { END_OF_QUOTATIONS } from "../../daemon/conversations/title";
import { sharedRig } from "./rig";

const rig = sharedRig();

it.each([
  ["\n Why is checkout slow?\nIt was fast.", "Why is checkout slow?"],
  [`Earlier posts\n{"from":"bob"}\n${END_OF_QUOTATIONS}\n\nIs Bob right?`, "Is Bob right?"],
  ["Use sk-dummy0123456789abcdef \u001b[31mnow", "Use [redacted] now"],
  ["x".repeat(5000), `${"x".repeat(79)}…`],
])("titles a thread by the user's first words (%#)", async (text, title) => {
  await rig.ask(title, text);
  await rig.ask(title, "And then?");
  expect((await rig.call("list", {})).threads[0].title).toBe(title);
});

it("lists titles in the terminal, and has none before the first request", async () => {
  expect(await rig.call("configure", { thread: "new" })).toMatchObject({ title: null });
  await rig.ask("new", "Rename the cart");
  expect((await rig.bridge.cli(["threads"])).stdout).toMatch(/TITLE\n.* new +Rename the cart\n/);
});
