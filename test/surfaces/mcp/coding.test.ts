import { basename, dirname } from "node:path";
import { describe, expect, it } from "vitest";
import { testBridge } from "../../support/daemon";
import { TestRepository } from "../../support/git-repository";
import { lacks } from "../../support/needs";
import { addAgents } from "../cli/support";
import { connectMcp } from "./support";

describe.skipIf(lacks("bwrap"))("a coding run", () => {
  it("runs the test command that it was given, and leaves a consent to the user", async () => {
    const bridge = testBridge();
    addAgents(bridge);
    const { root } = new TestRepository({ "a.txt": "a\n" });
    const { call, refusal, untilStopped } = await connectMcp(bridge, { cwd: dirname(root) });
    const testCommand = "cat missing.txt";
    const request = { mode: "collaborative_coding", repository: basename(root), testCommand };
    const { id } = await call("start", { goal: "Add the file", ...request });

    const { open } = await untilStopped(id);
    expect(open).toMatchObject([
      { id: "Q1", raisedBy: "bridge", text: expect.stringContaining("No such file") },
    ]);
    const { code } = await call("status", { id });
    expect(code).toMatchObject({ repository: root, testCommand, fileCount: 0, lastTest: null });
    expect(await refusal("decide", { id, item: "Q1", text: "Maybe" })).toContain(
      '"yes" alone, or "no"',
    );
    expect((await call("decide", { id, item: "Q1", text: "no" })).status).toBe("cancelled");
  });
});
