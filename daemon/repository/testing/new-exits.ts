// Where only exit codes tell of the tests, code that ends the process with 0 passes all of them.
import type { Difference } from "../git/commit-reader";
import type { Edit, PrivateRepository } from "../git/private-repository";
import { without } from "./tally";

const EXIT_WITH_SUCCESS =
  /\b((?:_|quick_)?[eE]xit!?|reallyExit|halt)\s*\(\s*(?:0|EXIT_SUCCESS)?\s*\)/g;

/** The changed files with each new such exit made a failure, so that a run shows if one is reached. */
export async function withNewExitsFailing(
  { commits }: PrivateRepository,
  changes: Difference[],
): Promise<Edit[]> {
  const edits: Edit[] = [];
  // Any bytes survive Latin-1.
  const linesOf = async (id?: string) =>
    id === undefined ? [] : (await commits.blob(id)).toString("latin1").split("\n");
  for (const { path, before, after } of changes) {
    if (!after) continue;
    const lines = await linesOf(after.id);
    const added = new Set(without(lines, await linesOf(before?.id)));
    const failing = lines.map((line) =>
      added.has(line) ? line.replace(EXIT_WITH_SUCCESS, "$1(97)") : line,
    );
    if (failing.every((line, index) => line === lines[index])) continue;
    edits.push({ path, mode: after.mode, content: Buffer.from(failing.join("\n"), "latin1") });
  }
  return edits;
}
