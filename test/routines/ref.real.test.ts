import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { TestRepository } from "../support/git-repository";
import { lacks } from "../support/needs";
import { realBridge } from "../support/real-bridge";
import { turns } from "../support/scripted-model";
import { claude, codex } from "../workers/support/runtimes";
import { addRoutine, runUntil } from "./rig";

describe.skipIf(lacks("codex", "claude"))("a routine on a ref", () => {
  test.each([codex, claude])("$name runs git there, and resumes in a new copy", async (runtime) => {
    const repo = new TestRepository();
    repo.commit({ "version.txt": "1" }, "Released on main");
    repo.git("switch", "-q", "-c", "feature");
    repo.commit({ "version.txt": "2" }, "Not merged");
    const agents = { [runtime.command]: { roots: [repo.root], access: "full" } };
    const script = turns(async (turn) => ({
      text: await turn.call(...runtime.run("git log -1 --format=%s")),
    }));
    const { bridge, model } = await realBridge(script, { config: { agents } });

    const client = await bridge.connect();
    const task = { prompt: "What is new?", cwd: repo.root, ref: "main", access: "full" };
    await addRoutine(client, "night", task);
    const { thread, summary } = await runUntil(client, "night", { outcome: "completed" });
    expect(summary).toContain("Released on main");

    const reply = await bridge.json(["ask", "--thread", thread!, "Look again"]);
    expect(reply).toMatchObject({
      answer: expect.stringContaining("Released on main"),
      notices: [],
    });
    expect(JSON.stringify(model.requests.at(-1)!.history)).toContain("What is new?");
    expect(existsSync(reply.cwd)).toBe(false);
  });
});
