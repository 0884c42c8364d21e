import { rename } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import pLimit from "p-limit";
import { BridgeError } from "../../../protocol/errors";
import { removeFolder } from "../files/remove";
import type { PrivateRepository } from "./private-repository";
import type { StateFile } from "./state";
import { Worktree } from "./worktree";

/**
 * Fresh checkouts for the daemon's own test runs. Set-up runs once and its result is put away; each
 * run gets a copy at the very same path, because virtualenvs and editable installs record theirs.
 */
export class GateCheckout {
  private readonly tree: Worktree;
  private readonly pristine: string;
  private readonly oneAtATime = pLimit(1);

  constructor(
    repository: PrivateRepository,
    private readonly state: StateFile,
  ) {
    this.tree = new Worktree("gate", repository, state);
    this.pristine = join(state.dir, "gate-pristine");
  }

  /** Null until `prepare` has succeeded. */
  get preparedOn(): string | null {
    return this.state.current.gateCommit;
  }

  /** `setUp` must throw if it fails. The folder is then unprepared, whatever it was before. */
  prepare(commit: string, setUp?: (root: string) => Promise<unknown>): Promise<void> {
    return this.oneAtATime(async () => {
      this.state.update({ gateCommit: null });
      await removeFolder(this.pristine);
      await this.tree.checkOutBase();
      await this.tree.overwrite(this.state.current.base, commit);
      if (setUp) {
        await this.tree.setUp(setUp);
        await this.tree.restoreTracked();
      }
      await rename(this.tree.root, this.pristine);
      this.state.update({ gateCommit: commit });
    });
  }

  /** Calls `use` on a folder that holds `commit`, what set-up made, and nothing else. */
  withFresh<T>(commit: string, use: (root: string) => Promise<T>): Promise<T> {
    return this.oneAtATime(async () => {
      if (!this.preparedOn) {
        throw new BridgeError("conflict", "The tests' folder is not set up. Run the set-up first.");
      }
      await removeFolder(this.tree.root);
      // Many times faster than fs.cp on a node_modules, and it keeps links and times.
      await execa("cp", ["-a", this.pristine, this.tree.root]);
      await this.tree.overwrite(this.preparedOn, commit);
      return use(this.tree.root);
    });
  }
}
