import { expect, test, vi } from "vitest";
import type { SessionSpec } from "../../../daemon/protocol/turn";
import type { WorkerSettings } from "../../../daemon/protocol/worker";
import { commandVariables } from "../../../daemon/workers/codex/permissions";

test.for<[Partial<SessionSpec>, string | undefined]>([
  [{ access: "read-only" }, ""],
  [{ access: "ask", unattended: true }, ""],
  [{ access: "ask" }, ""],
  [{ access: "full" }, undefined],
])("with %j, a proxy that has a password is set to %j", ([session, expected]) => {
  vi.stubEnv("HTTPS_PROXY", "http://ada:dummy-password@proxy.example.invalid");
  const variables = commandVariables({} as WorkerSettings, session as SessionSpec);
  expect(new Map(Object.entries(variables)).get("HTTPS_PROXY")).toBe(expected);
});
