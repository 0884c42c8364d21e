import { expect, it, vi } from "vitest";
import { PAGE_SIZE, RunList } from "../../../extension/runs/run-list";

function listOf(count: number) {
  const stored = Array.from({ length: count }, (_, age) => ({ id: `r${age}`, createdAt: -age }));
  const call = vi.fn(async ({ name }: any, { id, limit, cursor }: any): Promise<any> => {
    if (name === "collaboration/summary") return { ...stored.find((run) => run.id === id) };
    const start = stored.findIndex((run) => run.id === cursor) + 1;
    const page = stored.slice(start, start + limit);
    const more = start + limit < stored.length;
    return { collaborations: page, nextCursor: more ? page.at(-1)!.id : null };
  });
  const listener = { listChanged: vi.fn(), runChanged: vi.fn() };
  return { stored, call, listener, list: new RunList({ call }, listener) };
}

it("loads a page at a time, with no repeat when a run starts in between", async () => {
  const { stored, list } = listOf(PAGE_SIZE + 3);
  await list.reset(true, []);
  expect([list.runsIn("here").length, list.hasOlder("here")]).toEqual([PAGE_SIZE, true]);

  stored.unshift({ id: "new", createdAt: 1 });
  await Promise.all([list.refresh("new"), list.loadOlder("here"), list.loadOlder("here")]);
  expect(list.runsIn("here")).toEqual(stored);
  expect(list.hasOlder("here")).toBe(false);
});

it("reads a run once for a burst of events, and redraws only its row", async () => {
  const { call, listener, list } = listOf(2);
  await list.reset(true, []);
  await Promise.all(Array.from({ length: 100 }, () => list.refresh("r1")));
  expect(call).toHaveBeenCalledTimes(2);
  expect(listener.runChanged).toHaveBeenCalledTimes(1);
  expect(listener.listChanged).toHaveBeenCalledTimes(1);
});

it("filters pages in the daemon, and follows a run into and out of the filter", async () => {
  const { stored, call, listener, list } = listOf(0);
  const filter = { text: "STRASSE fix", status: ["running" as const], repository: "/shop" };
  await list.reset(true, [], filter);
  expect(call.mock.calls[0][1]).toMatchObject(filter);

  const run = { id: "a", createdAt: 0, goal: "Fix Straße", status: "running", repository: "/shop" };
  const others = [{ goal: "Fix it" }, { status: "paused" }, { repository: null }];
  stored.push(run, ...others.map((other, index) => ({ ...run, ...other, id: `other${index}` })));
  await Promise.all(stored.map(({ id }) => list.refresh(id)));
  expect(list.runsIn("here")).toEqual([run]);

  run.status = "completed";
  await list.refresh("a");
  expect(list.runsIn("here")).toEqual([]);
  expect(listener.listChanged).toHaveBeenCalledTimes(3);
});

it("keeps working after a failed read", async () => {
  const { call, list } = listOf(1);
  call.mockRejectedValueOnce(new Error("lost"));
  await list.reset(true, []);
  expect(list.problem).toBe("lost");
  await list.reset(true, []);
  expect([list.runsIn("here").length, list.problem]).toEqual([1, undefined]);
});

it("puts a run that it hears of with its workspace's, or with the others", async () => {
  const { stored, list } = listOf(0);
  await list.reset(true, ["/code/shop"]);
  const places = [
    { id: "below", workspace: "/code/shop/..api", repository: null },
    { id: "beside", workspace: "/code/shop-2", repository: null },
    { id: "chat", workspace: null, repository: null },
    { id: "aimed", workspace: "/", repository: "/code/shop" },
  ];
  stored.push(...places.map((run, age) => ({ ...run, createdAt: -age })));
  await Promise.all(places.map(({ id }) => list.refresh(id)));
  expect(list.runsIn("here").map(({ id }) => id)).toEqual(["below", "aimed"]);
  expect(list.runsIn("elsewhere").map(({ id }) => id)).toEqual(["beside", "chat"]);
});
