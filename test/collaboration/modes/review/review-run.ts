import { NODE_PROJECT, playCoding } from "../../../support/coding-script";
import { TestRepository, writeFiles } from "../../../support/git-repository";
import { playReview } from "../../../support/review-script";
import type { Player } from "../../fake-agents";
import { openRig } from "../../rig";

export const CORRECT_ADD = "export const add = (a, b) => a + b;\n";

/** A repository that was right when it was committed, and now has the bug in its working files. */
export function repositoryWithPlantedBug(): TestRepository {
  const repo = new TestRepository({ ...NODE_PROJECT.files, "add.mjs": CORRECT_ADD });
  writeFiles(repo.root, { "add.mjs": NODE_PROJECT.files["add.mjs"] });
  return repo;
}

export async function reviewRig(player?: Player, repo = repositoryWithPlantedBug()) {
  const rig = await openRig(player);
  rig.agents.byTheBook = (turn) =>
    turn.prompt.includes("read-only snapshot") ? playReview(turn) : playCoding(turn);
  const review = (request: object = {}) =>
    rig.start({ mode: "review", goal: undefined, repository: repo.root, ...request });
  return { rig, repo, review };
}
