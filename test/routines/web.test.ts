import { expect, test, vi } from "vitest";
import { collaborationRunner } from "../../daemon/routines/collaboration-runner";

test.each([
  [{ sources: ["/notes.md"] }, false],
  [{ sources: ["/notes.md"], web: true }, true],
  [{ sources: [] }, undefined],
])("a routine's collaboration with %j starts with web: %s", async (task, web) => {
  const start = vi.fn(async () => ({ id: "run", agents: {} }));
  const runner = collaborationRunner({ handlers: { start } } as any, { status: () => [] });
  await runner.start({ kind: "collaboration", ...task } as any, { id: "receipt" } as any, "UTC");
  expect(start).toHaveBeenCalledWith(expect.objectContaining({ web }));
});
