import type { z } from "zod";
import type { codeCandidateSchema, CommandRun } from "../../protocol/coding";
import { messageOf } from "../../protocol/errors";
import { UserRepository } from "./git/user-repository";

type CodeCandidate = z.infer<typeof codeCandidateSchema>;

export function testRunProblem(code: CodeCandidate, runs: CommandRun[]): string | false {
  const passed = runs.some(
    ({ purpose, commit, command, outcome }) =>
      purpose === "gate" &&
      commit === code.commit &&
      command === code.testCommand &&
      outcome === "passed",
  );
  return !passed && "No passing run of the test command on this commit is recorded.";
}

/** A commit's id is the hash of all that it holds, so finding it whole is the check. */
export async function commitProblem(code: CodeCandidate, folder: string): Promise<string | false> {
  const elsewhere = "If it is in another clone, name that with --repository.";
  try {
    const { git, commits } = await UserRepository.open(folder);
    if ((await git.resolveCommit(code.commit)) !== code.commit) {
      return `${folder} does not have the approved commit ${code.commit}. ${elsewhere}`;
    }
    if (!(await git.isAncestor(code.base, code.commit)))
      return "The commit is not built on the base.";
    await commits.patch(code.base, code.commit);
    return false;
  } catch (error) {
    return `The commit cannot be read: ${messageOf(error)} ${elsewhere}`;
  }
}
