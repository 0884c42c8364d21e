import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import type { SessionSpec } from "../../../daemon/protocol/turn";
import { eventually } from "../../support/daemon";
import { lacks } from "../../support/needs";
import { type Bench, ownBench } from "../support/bench";
import { draftRead } from "../support/fixtures";
import { claude } from "../support/runtimes";

/** Longer than the worker waits before it starts a spare. */
const PAST_THE_DELAY_MS = 1000;

/** The sessions of the Claude Code processes that run. */
function openIds(bench: Bench): string[] {
  const ids = bench.processes().flatMap((line) => /--session-id=(\S+)/.exec(line)?.[1] ?? []);
  // A process that is about to run a command still has its parent's arguments.
  return [...new Set(ids)];
}

async function sessionIdAfter(bench: Bench, session: SessionSpec): Promise<string> {
  return (await bench.worker.complete(session, "Hi.")).all("session")[0].session.sessionId;
}

/** A worker with one used session, and the spare that followed it. */
async function benchWithSpare(prepare?: (cwd: string, bench: Bench) => void) {
  const bench = await ownBench(claude);
  bench.worker = await bench.startWorker();
  const first = bench.session({ access: "ask", tools: [draftRead] });
  const another = (changes = {}) =>
    bench.session({ access: "ask", tools: [draftRead], cwd: first.cwd, ...changes });
  prepare?.(first.cwd, bench);

  const usedIds = [await sessionIdAfter(bench, first)];
  const nextSpare = () =>
    eventually(() => {
      const unused = openIds(bench).filter((id) => !usedIds.includes(id));
      expect(unused).toHaveLength(1);
      usedIds.push(unused[0]);
      return unused[0];
    });
  const use = async (session: SessionSpec) => {
    usedIds.push(await sessionIdAfter(bench, session));
    return usedIds.at(-1);
  };
  return { bench, first, another, use, nextSpare, spareId: await nextSpare() };
}

describe.skipIf(lacks("claude") || process.platform !== "linux")("Claude Code's spare", () => {
  it("is recorded, is never prompted, and goes to one new session only", async () => {
    const { bench, first, another, use, spareId } = await benchWithSpare();
    await eventually(() => expect(bench.worker.pids.size).toBe(2));
    expect(bench.model.requests).toHaveLength(1);
    expect(await use(first)).not.toBe(spareId);

    bench.file(join(first.cwd, "CLAUDE.md"), "RULES-WRITTEN-SINCE");
    const ids = await Promise.all(
      [another(), another()].map((each) => sessionIdAfter(bench, each)),
    );
    expect(ids.filter((id) => id === spareId)).toHaveLength(1);
    const request = bench.model.requests.find(({ sessionId }) => sessionId === spareId)!;
    expect(request.history).toEqual([{ role: "user", text: "Hi." }]);
    expect(request.tools).toContain("draft_read");
    expect(JSON.stringify(request.body)).toContain("RULES-WRITTEN-SINCE");
  });

  it("is not given to a session with another folder, access level, model or tools", async () => {
    const { bench, another, spareId } = await benchWithSpare();
    const others = [
      another({ cwd: bench.folder("elsewhere") }),
      another({ access: "read-only" }),
      another({ model: claude.otherModel }),
      another({ tools: [] }),
    ];
    const ids = await Promise.all(others.map((each) => sessionIdAfter(bench, each)));
    expect(ids).not.toContain(spareId);
  });

  it("is passed over once the settings, the MCP servers or the branch change", async () => {
    const rig = await benchWithSpare((cwd, bench) => bench.git(cwd, "init", "--quiet"));
    const { bench, first, another, use, nextSpare } = rig;
    const changes = [
      () => bench.addToJson(".claude/settings.json", { model: claude.otherModel }),
      () => bench.addToJson(".claude/.claude.json", { mcpServers: { added: { command: "true" } } }),
      () => bench.git(first.cwd, "switch", "--quiet", "--create", "another-branch"),
    ];

    let { spareId } = rig;
    for (const change of changes) {
      change();
      expect(await use(another())).not.toBe(spareId);
      spareId = await nextSpare();
    }
    expect(bench.lastRequest.model).toBe(claude.otherModel);
    expect(JSON.stringify(bench.lastRequest.body)).toContain("another-branch");
  });

  it("is passed over if its folder was deleted and made again", async () => {
    const { bench, first, another, use, spareId } = await benchWithSpare();
    rmSync(first.cwd, { recursive: true });
    bench.folder(first.cwd);
    expect(await use(another())).not.toBe(spareId);
  });

  it("ends with the last session like it", async () => {
    const { bench, first } = await benchWithSpare();
    await bench.worker.release(first);
    expect(openIds(bench)).toEqual([]);
  });

  it("ends at a drain, and no later turn brings it back", async () => {
    const { bench, first, use } = await benchWithSpare();
    await bench.worker.call("drain", {});
    const firstId = await use(first);
    await delay(PAST_THE_DELAY_MS);
    expect(openIds(bench)).toEqual([firstId]);
  });
});
