import { existsSync } from "node:fs";
import { join } from "node:path";
import type { z } from "zod";
import { messageOf } from "../../../host/errors";
import { hasPassed } from "../../../present/states";
import type { codeCandidateSchema, CommandRun } from "../../../protocol/coding";
import { CommitReader } from "../../../repository/git/commit-reader";
import { PrivateRepository } from "../../../repository/git/private-repository";
import { UserRepository } from "../../../repository/git/user-repository";
import { CommitStore } from "../../../repository/snapshots/store";
import type { Receipt } from "../../engine/receipt/receipt";
import { verifyCheck, type VerifyCheck, type Whereabouts } from "../../engine/receipt/verify";

type CodeCandidate = z.infer<typeof codeCandidateSchema>;

function testRunProblem(code: CodeCandidate, runs: CommandRun[]): string | false {
  const ofCommit = runs.filter((run) => run.commit === code.commit && hasPassed(run));
  const lacks = (purpose: CommandRun["purpose"], command: string) =>
    !ofCommit.some((run) => run.purpose === purpose && run.command === command);
  if (lacks("gate", code.testCommand)) {
    return "No passing run of the test command on this commit is recorded.";
  }
  const [name] =
    Object.entries(code.checks ?? {}).find(([, command]) => lacks("check", command)) ?? [];
  return name !== undefined && `No passing run of the check ${name} on this commit is recorded.`;
}

/** A result that was built on uncommitted work is only in the bridge's own storage. */
async function holderOf(code: CodeCandidate, stateDir: string): Promise<string> {
  const store = CommitStore.dirOf(stateDir, code.repository);
  const isOurs = existsSync(store) && (await commitProblem(code, code.repository)) !== false;
  return isOurs && (await commitProblem(code, store)) === false ? store : code.repository;
}

/** A commit's id is the hash of all that it holds, so finding it whole is the check. */
async function commitProblem(code: CodeCandidate, folder: string): Promise<string | false> {
  const elsewhere = "If it is in another clone, name that with --repository.";
  try {
    const isStore = existsSync(join(folder, "objects", "info", "alternates"));
    const { git } = isStore ? new PrivateRepository(folder) : await UserRepository.open(folder);
    if ((await git.resolveCommit(code.commit)) !== code.commit) {
      return `${folder} does not have the approved commit ${code.commit}. ${elsewhere}`;
    }
    if (!(await git.isAncestor(code.base, code.commit)))
      return "The commit is not built on the base.";
    await new CommitReader(git).patch(code.base, code.commit);
    return false;
  } catch (error) {
    return `The commit cannot be read: ${messageOf(error)} ${elsewhere}`;
  }
}

export async function verifyCode(
  { candidate, runs, tested, caveats = [] }: Receipt,
  { stateDir, repository }: Whereabouts,
): Promise<VerifyCheck[]> {
  const { code } = candidate;
  if (!code) return [];
  const folder = repository ?? (await holderOf(code, stateDir));
  const isUnconfined = runs.some(({ sandbox }) => sandbox === "none");
  const where = isUnconfined ? "with NO sandbox, as the config chose" : "in a sandbox";
  return [
    verifyCheck("commit", `The approved commit ${code.commit} is in ${folder}.`, [
      await commitProblem(code, folder),
    ]),
    verifyCheck(
      "tests",
      [
        tested ?? "The test command passed on that commit.",
        `Commands ran ${where}.`,
        ...caveats,
      ].join(" "),
      [testRunProblem(code, runs)],
    ),
  ];
}
