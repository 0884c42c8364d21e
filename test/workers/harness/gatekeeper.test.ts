import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeEach, expect, it, vi } from "vitest";
import type { Access } from "../../../daemon/protocol/turn";
import { Gatekeeper } from "../../../daemon/workers/harness/gatekeeper";
import { deedOf } from "../../../daemon/workers/pi/deeds";

const home = realpathSync(mkdtempSync(join(tmpdir(), "bridge-gatekeeper-")));
const state = join(home, "state");
const cwd = join(state, "work", "pi2");
for (const folder of [cwd, join(state, "work", "pi")]) mkdirSync(folder, { recursive: true });
symlinkSync(state, join(cwd, "link"));
symlinkSync(join(state, "absent"), join(cwd, "dangling"));
symlinkSync(join(home, "elsewhere"), join(cwd, "outward"));
beforeEach(() => void vi.stubEnv("HOME", home));
afterAll(() => rmSync(home, { recursive: true }));

async function verdict(access: Access, tool: string, input: object) {
  const requestPermission = vi.fn(async () => true);
  const session = { key: "k", cwd, access, web: false, tools: [] };
  const guarded = [state, join(home, ".env")];
  const gatekeeper = new Gatekeeper(guarded, { session }, { requestPermission });
  if (await gatekeeper.refusal(deedOf(tool, { ...input }, cwd))) return "refused";
  return requestPermission.mock.calls.length > 0 ? "asked" : "allowed";
}

it.for<[Access, string, object, string]>([
  ["write", "write", { path: "new/notes.md" }, "allowed"],
  ["write", "write", { path: "~/state-of-the-art.md" }, "asked"],
  ["full", "write", { path: "~/state-of-the-art.md" }, "allowed"],
  ["write", "write", { path: ".git/hooks/pre-commit" }, "asked"],
  ["write", "write", { path: "~/.env" }, "refused"],
  ["write", "write", { path: "../../new-file" }, "refused"],
  ["write", "write", { path: "link/new-file" }, "refused"],
  ["write", "write", { path: "dangling" }, "refused"],
  ["write", "read", { path: "@~/state/bridge.sqlite" }, "refused"],
  ["write", "read", { path: `file://${state}/bridge.sqlite` }, "refused"],
  ["write", "grep", { path: "~" }, "refused"],
  ["write", "grep", {}, "allowed"],
  ["write", "bash", { command: "ls ~/state/work/pi/" }, "refused"],
  ["write", "bash", { command: `ls ${cwd}` }, "asked"],
  ["full", "bash", { command: `ls ${cwd}` }, "allowed"],
  ["ask", "read", { path: "notes.md" }, "allowed"],
  ["ask", "read", { path: "outward" }, "asked"],
  ["ask", "edit", { path: "notes.md" }, "asked"],
  ["ask", "mcp__mail__send", { to: "ada" }, "asked"],
  ["read-only", "ls", { path: "~" }, "refused"],
  ["read-only", "read", { path: "~/.pi/agent/skills/deploy/SKILL.md" }, "allowed"],
  ["read-only", "read", { path: "~/.pi/agent/auth.json" }, "refused"],
  ["read-only", "mcp__mail__send", { to: "ada" }, "refused"],
  ["confined", "read", { path: "notes.md" }, "refused"],
])("%s: %s %j is %s", async ([access, tool, input, expected]) => {
  expect(await verdict(access, tool, input)).toBe(expected);
});
