import { join } from "node:path";
import { vi } from "vitest";
import { openCheckout, startingPoint } from "../../../daemon/repository/snapshots/starting-point";
import { Workspace } from "../../../daemon/repository/git/workspace";
import type { Seat } from "../../../daemon/protocol/collaboration";
import { TestRepository, writeFiles, type FileMap } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";

/** For `beforeEach`: keeps the user's own Git settings out of the test. */
export function emptyHome() {
  vi.stubEnv("HOME", scratchFolder());
  vi.stubEnv("XDG_CONFIG_HOME", "");
  return () => vi.unstubAllEnvs();
}

export async function inspect(folder: string, ref?: string, stateDir = scratchFolder()) {
  const { store, subfolder } = await openCheckout(stateDir, folder);
  const { commit: base, ...rest } = await startingPoint(store, ref);
  return { stateDir, store, subfolder, base, ...rest, isPrivate: rest.uncommittedOn !== null };
}

export async function start(from: FileMap | TestRepository, stateDir?: string) {
  const repo = from instanceof TestRepository ? from : new TestRepository(from);
  const found = await inspect(repo.root, undefined, stateDir);
  const request = { ...found, dir: join(scratchFolder(), "work"), id: "c1" };
  const workspace = await Workspace.create(request);
  return { repo, request, ...request, workspace, ...workspace.trees };
}

/** Writes, commits and merges as that seat. */
export async function contribute(workspace: Workspace, seat: Seat, files: FileMap) {
  writeFiles(workspace.trees[seat].root, files);
  await workspace.trees[seat].commit(seat, `Work of the ${seat}`);
  return workspace.integration.merge(seat, seat);
}

export const keeping = () => ({ stateDir: scratchFolder(), isPrivate: false });

export const paths = (items: { path: string }[]) => items.map(({ path }) => path);
