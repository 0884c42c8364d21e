import { expect, test } from "vitest";
import { WorkingPost } from "../../../daemon/surfaces/mattermost/outbound/working-post";
import { ManualClock } from "../../support/manual-clock";

function workingPost() {
  const clock = new ManualClock();
  const shown: string[] = [];
  const post = new WorkingPost(clock, "one", (text) => shown.push(text));
  const say = (delta: string) => post.take({ type: "text", itemId: "answer", delta });
  return { clock, shown, post, say };
}

test("the first words are shown after a moment, however recent the last edit is", () => {
  const { clock, shown, post, say } = workingPost();
  post.take({ type: "progress", kind: "thinking", text: "Hmm" });
  say("It ");
  say("is");
  clock.advance(30);
  expect(shown).toEqual([expect.stringContaining("Hmm"), expect.stringContaining("It is")]);
});

test("a turn that ends with its first words is not previewed", () => {
  const { clock, shown, post, say } = workingPost();
  say("Yes.");
  post.close();
  clock.advance(60_000);
  expect(shown).toEqual([]);
});
