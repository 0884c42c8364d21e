import { linkSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { openStore } from "../../../daemon/store/open-store";
import { copyRun } from "../../support/copy-run";
import { type TestBridge, testBridge } from "../../support/daemon";

/** A stopped daemon's home that holds so many completed runs: the demo's report, and copies of it. */
export async function bridgeWithHistory(runs: number) {
  const bridge = testBridge();
  const workspace = join(bridge.home, "project");
  const { id } = await (await bridge.connect()).call(collaborationMethods.demo, { workspace });
  expect((await bridge.cli(["watch", id])).exitCode).toBe(0);
  await bridge.stop();

  const store = await openStore(bridge.paths.database);
  const copies = await copyRun(store, id, runs - 1);
  await store.close();
  for (const copy of copies) copyResult(bridge, id, copy);
  return { bridge, workspace, id };
}

/** Without these files, the next daemon would export the run again. */
function copyResult({ paths }: TestBridge, from: string, to: string): void {
  mkdirSync(join(paths.artifactsDir, to));
  for (const name of ["receipt.json", "final.md"]) {
    linkSync(join(paths.artifactsDir, from, name), join(paths.artifactsDir, to, name));
  }
}
