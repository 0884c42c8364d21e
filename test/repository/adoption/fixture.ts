import * as adoption from "../../../daemon/repository/adoption/adopt";
import { AsUser } from "../../../daemon/repository/adoption/as-user";
import type { Step } from "../../../daemon/repository/adoption/work";
import type { CommitStore } from "../../../daemon/repository/snapshots/store";
import { type FileMap, TestRepository } from "../../support/git-repository";
import { inspect } from "../git/fixture";

export const MERGE = { as: "merge", message: "fix: mend it" } as const;
export const APPLY = { as: "apply" } as const;

/** With no hooks and no tests, unless `vet` runs them. */
export function adopt(
  store: CommitStore,
  result: adoption.Result,
  method: adoption.AdoptionMethod,
  vet: adoption.Committer["vet"] = async (same) => same,
) {
  const asUser = new AsUser(store.user.root);
  return adoption.adopt(store, result, method, { asUser, vet, onConflict: [] });
}

/** Twenty numbered lines, with some replaced. */
export function lines(edits: Record<number, string> = {}): string {
  return Array.from({ length: 20 }, (_, index) => `${edits[index] ?? index}\n`).join("");
}

/** A repository, and a way to make what agents would have made of any commit. */
export async function project(files: FileMap) {
  const repo = new TestRepository(files);
  const { store, base, stateDir } = await inspect(repo.root);
  async function change(edits: Record<string, string | null>, from = base): Promise<Step> {
    const commit = await store.repository.withEdits(
      from,
      Object.entries(edits).map(([path, text]) => {
        if (text === null) return { path, deleted: true as const };
        return {
          path,
          mode: text.startsWith("#!") ? "100755" : "100644",
          content: Buffer.from(text),
        };
      }),
    );
    return { base: from, commit };
  }
  return { repo, store, base, stateDir, change };
}
