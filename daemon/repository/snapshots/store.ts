import { join } from "node:path";
import { sha256 } from "../../host/sha256";
import { ensureWholeFolder } from "../../host/whole-folder";
import { Attributes } from "../git/attributes";
import type { CommitReader } from "../git/commit-reader";
import type { Git } from "../git/git";
import { PrivateRepository } from "../git/private-repository";
import { UserRepository } from "../git/user-repository";

const LATEST = "refs/latest";

export function keptRef(id: string, name: string): string {
  return `refs/agent-bridge/${id}/${name}`;
}

/** What can be made again for one checkout: its history's packs, downloads and installations. */
export function cacheDirOf(stateDir: string, root: string): string {
  return join(stateDir, "caches", folderName(root));
}

function folderName(root: string): string {
  return sha256(root).slice(0, 16);
}

/**
 * The bridge's own repository for one checkout. It holds what must be in no ref of the user's:
 * their uncommitted work, and results that were built on it. It also reads all of their commits.
 */
export class CommitStore {
  readonly git: Git;
  readonly commits: CommitReader;

  private constructor(
    readonly user: UserRepository,
    readonly repository: PrivateRepository,
    readonly cacheDir: string,
  ) {
    this.git = repository.git;
    this.commits = repository.commits;
  }

  /** `folder` may be anywhere inside the checkout. */
  static async open(stateDir: string, folder: string): Promise<CommitStore> {
    const user = await UserRepository.open(folder);
    const dir = CommitStore.dirOf(stateDir, user.root);
    await ensureWholeFolder(dir, (partial) => PrivateRepository.create(partial, user));
    const repository = new PrivateRepository(dir);
    await repository.borrowFrom(user);
    return new CommitStore(user, repository, cacheDirOf(stateDir, user.root));
  }

  static dirOf(stateDir: string, root: string): string {
    return join(stateDir, "repositories", `${folderName(root)}.git`);
  }

  /** Copies all of `commit` that no remote has, so that it outlives a rebase and `git gc`. */
  async keep(commit: string, ref: string, from?: PrivateRepository): Promise<void> {
    const remotes = ["for-each-ref", "--format=%(objectname)", "refs/remotes"];
    const latest = await this.git.resolveCommit(LATEST);
    const known = [...(await this.user.git.text(remotes)).split("\n"), latest ?? ""];
    await this.repository.copyObjects((from ?? this.repository).objectsDir, {
      wanted: [commit],
      known: known.filter(Boolean),
      mayLackFiles: await this.user.isPartial(),
    });
    await this.git.text(["update-ref", "--stdin"], {
      input: `update ${ref} ${commit}\nupdate ${LATEST} ${commit}\n`,
    });
  }

  /** How the attributes of `commit`, and the user's own, treat these paths. */
  attributesAt(commit: string, paths: string[]) {
    return this.repository.withScratchFolder(async (scratch) => {
      const dir = join(scratch, "attributes");
      await Attributes.record(dir, this.user, this.commits, commit);
      return new Attributes(dir).of(paths);
    });
  }

  /** Takes over the refs that the user's repository has for these runs. */
  async takeRefs(ids: Set<string>): Promise<void> {
    const format = "--format=%(objectname) %(refname)";
    const lines = await this.user.git.text(["for-each-ref", format, "refs/agent-bridge"]);
    for (const [commit = "", ref = ""] of lines.split("\n").map((line) => line.split(" "))) {
      if (!ids.has(ref.split("/")[2] ?? "")) continue;
      await this.keep(commit, ref);
      await this.user.git.text(["update-ref", "-d", ref, commit]);
    }
  }
}
