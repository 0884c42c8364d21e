import { expect, test } from "vitest";
import { failureOf, refusalOf } from "../../../daemon/workers/codex/failures";

test.each(["signal: 9 (SIGKILL)", "exit status: 137"])(
  "a helper that ended with %s has crashed",
  (how) => {
    const message =
      "error resuming thread: failed to load AGENTS.md instructions for environment `local`: " +
      `fs sandbox helper failed with status ${how}: `;

    expect(refusalOf(new Error(message))).toMatchObject({ failure: { code: "crashed" } });
    expect(failureOf({ message }).code).toBe("crashed");
    const other = new Error("thread not found");
    expect(refusalOf(other)).toBe(other);
  },
);
