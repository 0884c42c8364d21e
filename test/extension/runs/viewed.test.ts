import { beforeEach, expect, it } from "vitest";
import { ViewedFiles } from "../../../extension/runs/coding/viewed";

let stored: string | undefined;
const memory: any = {
  get: (_key: string, otherwise: unknown) => (stored ? JSON.parse(stored) : otherwise),
  update: async (_key: string, value: unknown) => void (stored = JSON.stringify(value)),
};
/** New each time, as after a reload. */
const viewed = () => new ViewedFiles(memory, () => undefined);
const file = (path: string, blob: string | null): any => ({
  path,
  oldPath: path,
  blob,
  status: "added",
});
const mark = (each: any, isViewed = true, side: any = "initiator") =>
  viewed().set({ id: "run", side, commit: "c1", file: each }, isViewed);

beforeEach(() => {
  stored = undefined;
});

it("holds a mark for that content alone, on any side of that run", async () => {
  await mark(file("a", "1"));
  expect(viewed().stateOf("run", "integration", file("a", "1"))).toBe("viewed");
  expect(viewed().stateOf("run", "integration", file("a", "2"))).toBe("changed");
  expect(viewed().stateOf("run", "peer", file("a", "2"))).toBe("new");
  expect(viewed().stateOf("other", "initiator", file("a", "1"))).toBe("new");
  await mark(file("a", "1"), false, "integration");
  expect(viewed().stateOf("run", "initiator", file("a", "1"))).toBe("new");
});

it("leaves what is new since the last look, with a change that was taken back", async () => {
  for (const path of ["same", "edited", "removed", "reverted"]) await mark(file(path, "1"));
  const now = [file("same", "1"), file("edited", "2"), file("removed", null), file("new", "1")];
  const unseen = viewed().unseen("run", "initiator", now);
  expect(unseen.map(({ path, status, seenAt }) => [path, status, seenAt])).toEqual([
    ["edited", "modified", "c1"],
    ["removed", "deleted", "c1"],
    ["new", "added", undefined],
    ["reverted", "modified", "c1"],
  ]);
});
