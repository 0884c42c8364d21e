import { mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import type { SnapshotInfo } from "../../protocol/review";
import { Files } from "../coding/files/files";
import { removeFolder } from "../coding/files/remove";
import { PrivateRepository } from "../coding/git/private-repository";
import { UserRepository } from "../coding/git/user-repository";

/** Lays a snapshot out in `dir`, to be read. It holds nobody's work, so it can be removed at will. */
export async function checkOutSnapshot(
  dir: string,
  { repository, commit }: SnapshotInfo,
): Promise<Files> {
  const user = await UserRepository.open(repository);
  await removeFolder(dir);
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const root = join(await realpath(dir), "files");
  const { git } = await PrivateRepository.create(join(dir, "repository.git"), user);
  await git.text(["worktree", "add", "-q", "--detach", root, commit]);
  return new Files(root);
}
