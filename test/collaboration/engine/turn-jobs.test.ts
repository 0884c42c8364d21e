import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { TurnJobs } from "../../../daemon/collaboration/engine/tools/turn-jobs";

test("a long command answers with its output so far, and can be stopped", async () => {
  const jobs = new TurnJobs(1);
  onTestFinished(() => jobs.close());
  const answer = await jobs.run({
    work: (signal) => once(signal, "abort").then(() => "It was stopped."),
    soFar: async () => "3 of 9 tests",
  });
  expect(answer).toMatch(/^Still running.*id 1.\n3 of 9 tests$/);
  expect(await jobs.wait(1, true)).toBe("It was stopped.");
});
