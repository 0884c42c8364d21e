import { expect, test } from "vitest";
import { failureOf, refusalOf } from "../../../daemon/workers/codex/failures";

test("a helper of Codex's that was killed counts as a crash, in a request and in a turn", () => {
  const message =
    "error resuming thread: failed to load AGENTS.md instructions for environment `local`: " +
    "fs sandbox helper failed with status signal: 9 (SIGKILL): ";

  expect(refusalOf(new Error(message))).toMatchObject({ failure: { code: "crashed" } });
  expect(failureOf({ message }).code).toBe("crashed");
  const other = new Error("thread not found");
  expect(refusalOf(other)).toBe(other);
});
