import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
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
    expect(await refusal("adopt", { id })).toMatch(/have not approved.*"allowUnapproved"/);
    expect(await call("diff", { id })).toMatchObject({ approved: false, content: "" });
  });

  it("has its diff read, and is adopted", async () => {
    const bridge = testBridge();
    const { call, refusal, untilStopped } = await connectMcp(bridge);
    const daemon = await bridge.connect();
    const { id } = await daemon.call(collaborationMethods.demo, { mode: "collaborative_coding" });
    const { repository, next } = await untilStopped(id);
    expect(next).toContain("collaboration_adopt");

    const { approved, content, sha256 } = await call("diff", { id });
    expect([approved, content]).toEqual([true, expect.stringMatching(/^diff --git.*\n\+/s)]);
    expect((await call("diff", { id, offset: 9, sha256 })).content).toBe(content.slice(9));
    expect(await refusal("diff", { id, offset: 9, sha256: "0" })).toContain("has changed");
    expect((await call("diff", { id, paths: ["./absent"] })).content).toBe("");

    await call("adopt", { id, as: "patch", file: "fix.patch" });
    expect(readFileSync(join(bridge.home, "fix.patch"), "utf8")).toContain("diff --git");
    const { branch, outcome } = await call("adopt", { id });
    expect(outcome).toContain(`Committed to the new branch ${branch}`);
    expect(existsSync(join(repository, ".git/refs/heads", branch))).toBe(true);
  });
});
