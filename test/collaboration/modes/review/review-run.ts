import { playCoding } from "../../../support/coding-script";
import { repositoryWithPlantedBug } from "../../../support/modes";
import { playReview } from "../../../support/review-script";
import type { Player } from "../../fake-agents";
import { openRig } from "../../rig";

export async function reviewRig(player?: Player, repo = repositoryWithPlantedBug()) {
  const rig = await openRig(player);
  rig.agents.byTheBook = (turn) =>
    turn.prompt.includes("read-only snapshot") ? playReview(turn) : playCoding(turn);
  const review = (request: object = {}) =>
    rig.start({ mode: "review", goal: undefined, repository: repo.root, ...request });
  return { rig, repo, review };
}
