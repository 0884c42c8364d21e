import { join } from "node:path";
import { vi } from "vitest";
import { inspectRepository } from "../../../../daemon/collaboration/coding/git/user-repository";
import { Workspace } from "../../../../daemon/collaboration/coding/git/workspace";
import type { Seat } from "../../../../daemon/protocol/collaboration";
import { TestRepository, writeFiles, type FileMap } from "../../../support/git-repository";
import { scratchFolder } from "../../../support/scratch";

/** For `beforeEach`: keeps the user's own Git settings out of the test. */
export function emptyHome() {
  vi.stubEnv("HOME", scratchFolder());
  vi.stubEnv("XDG_CONFIG_HOME", "");
  return () => vi.unstubAllEnvs();
}

export async function start(from: FileMap | TestRepository, copy: string[] = []) {
  const repo = from instanceof TestRepository ? from : new TestRepository(from);
  const { repository, base } = await inspectRepository(repo.root, "HEAD");
  const request = { dir: join(scratchFolder(), "work"), id: "c1", repository, base, copy };
  const workspace = await Workspace.create(request);
  return { repo, request, ...request, workspace, ...workspace.trees };
}

/** Writes, commits and merges as that seat. */
export async function contribute(workspace: Workspace, seat: Seat, files: FileMap) {
  writeFiles(workspace.trees[seat].root, files);
  await workspace.trees[seat].commit(seat, `Work of the ${seat}`);
  return workspace.integration.merge(seat, seat);
}

export const paths = (items: { path: string }[]) => items.map(({ path }) => path);
