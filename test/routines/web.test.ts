import { expect, test, vi } from "vitest";
import { collaborationRunner } from "../../daemon/routines/collaboration-runner";

async function start(task: object, confined = true) {
  const handlers = { start: vi.fn(async () => ({ id: "run", agents: {} })) };
  const agents = { status: () => [], check: async () => ({ capabilities: { confined } }) };
  const pair = { initiator: { agent: "ant" }, peer: { agent: "bee" }, sources: [] };
  const runner = collaborationRunner({ handlers } as any, agents as any);
  await runner.start({ kind: "collaboration", ...pair, ...task } as any, { id: "1" } as any, "UTC");
  return handlers.start;
}

test.each([
  [{ sources: ["/notes.md"] }, false],
  [{ sources: ["/notes.md"], web: true }, true],
  [{ sources: [] }, undefined],
])("a routine's collaboration with %j starts with web: %s", async (task, web) => {
  expect(await start(task)).toHaveBeenCalledWith(expect.objectContaining({ web }));
});

test("a routine's collaboration starts at its depth", async () => {
  const depth = { depth: "quick" };
  expect(await start(depth)).toHaveBeenCalledWith(expect.objectContaining(depth));
});

test("an agent that cannot be kept from the web gets files only if the user chose the web", async () => {
  await expect(start({ repository: "/shop" }, false)).rejects.toThrow(
    /cannot be kept from the web/,
  );
  expect(await start({ repository: "/shop", web: true }, false)).toHaveBeenCalled();
  expect(await start({}, false)).toHaveBeenCalled();
});
