import { NODE_PROJECT, playCoding } from "./coding-script";
import { TestRepository, writeFiles } from "./git-repository";
import { playCleanReport } from "./report-script";
import { playReview } from "./review-script";

export const CORRECT_ADD = "export const add = (a, b) => a + b;\n";

/** A repository that was right when it was committed, and now has the bug in its working files. */
export function repositoryWithPlantedBug(): TestRepository {
  const repo = new TestRepository({ ...NODE_PROJECT.files, "add.mjs": CORRECT_ADD });
  writeFiles(repo.root, { "add.mjs": NODE_PROJECT.files["add.mjs"] });
  return repo;
}

const buggy = () => new TestRepository(NODE_PROJECT.files);

/** Each with a repository to work on, and a script that plays it cleanly at any depth. */
export const MODES_ON_A_REPOSITORY = [
  { mode: "collaborative_coding", repository: buggy, play: playCoding },
  { mode: "review", repository: repositoryWithPlantedBug, play: playReview },
  { mode: "report", repository: buggy, play: playCleanReport },
];
