import { NODE_PROJECT, playCoding } from "./coding-script";
import { TestRepository } from "./git-repository";
import { playCleanReport } from "./report-script";
import { playReview, repositoryWithPlantedBug } from "./review-script";

const buggy = () => new TestRepository(NODE_PROJECT.files);

/** Each with a repository to work on, and a script that plays it cleanly at any depth. */
export const MODES_ON_A_REPOSITORY = [
  { mode: "collaborative_coding", repository: buggy, play: playCoding },
  { mode: "review", repository: repositoryWithPlantedBug, play: playReview },
  { mode: "report", repository: buggy, play: playCleanReport },
];
