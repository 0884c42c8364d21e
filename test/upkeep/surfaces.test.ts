import { expect, test } from "vitest";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { testBridge } from "../support/daemon";
import { connectMcp } from "../surfaces/mcp/support";

test("the command line and MCP pass on filters, and clean nothing unless told what", async () => {
  const bridge = testBridge();
  const client = await bridge.connect();
  const cancelledDemo = async () => {
    const { id } = await client.call(collaborationMethods.demo, {});
    return (await client.call(collaborationMethods.cancel, { id })).id;
  };
  const ids = [await cancelledDemo(), await cancelledDemo()];

  const [page, none, typo, bare, forced] = await Promise.all([
    bridge.cli(["collaborations", "UPLOAD", "--status", "Paused,cancelled", "--limit", "1"]),
    bridge.cli(["collaborations", "--repository", "."]),
    bridge.cli(["collaborations", "--status", "canceled"]),
    bridge.cli(["clean", "--dry-run"]),
    bridge.cli(["clean", "--adopted", "--force"]),
  ]);
  expect(page.stdout).toContain(`--cursor ${ids[1]} --status paused,cancelled -- UPLOAD`);
  expect(none.stdout).toBe("No collaboration matches.");
  expect([typo, bare, forced]).toMatchObject([
    { exitCode: 2, stderr: expect.stringContaining('Did you mean "cancelled"?') },
    { exitCode: 2, stderr: expect.stringContaining("--adopted or --older-than") },
    { exitCode: 2, stderr: expect.stringContaining("takes one id") },
  ]);

  const { call } = await connectMcp(bridge);
  expect((await call("list", { text: "retry", status: "cancelled" })).collaborations).toHaveLength(
    2,
  );
  expect((await call("list", { text: "download" })).collaborations).toEqual([]);
  expect(await call("clean", { adopted: true })).toMatchObject({ dryRun: true, runs: [] });
  expect((await call("disk")).bytes.database).toBeGreaterThan(0);
});
