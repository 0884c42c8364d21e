import { execa } from "execa";
import { withoutHookVariables } from "../../host/variables";
import type { Environment } from "../../host/paths";
import { invalidInput } from "../../protocol/errors";
import { isFullId } from "../git/git";
import type { UserRepository } from "../git/user-repository";

const TIMEOUT_MS = 5 * 60_000;
/** A fork's pull requests are those of its upstream. */
const REMOTES = ["upstream", "origin"];
const ONLY_OBJECTS = [
  "--quiet",
  "--refmap=",
  "--no-tags",
  "--no-prune",
  "--no-write-fetch-head",
  "--no-auto-gc",
  "--no-recurse-submodules",
];

/**
 * Fetches a pull or merge request's head with the user's own Git settings and logins. Their
 * repository gains its objects, and no ref.
 */
export async function fetchPullRequest(user: UserRepository, number: number, env: Environment) {
  const remotes = await user.remotes();
  const remote = REMOTES.find((name) => remotes.includes(name)) ?? remotes[0];
  if (remote === undefined)
    throw invalidInput(`${user.root} has no remote to fetch it from. Add one.`);

  async function git(...args: string[]): Promise<string> {
    const { failed, stdout, stderr, shortMessage } = await execa("git", args, {
      cwd: user.root,
      env: { ...withoutHookVariables(env), GIT_TERMINAL_PROMPT: "0" },
      extendEnv: false,
      stdin: "ignore",
      timeout: TIMEOUT_MS,
      reject: false,
    });
    if (!failed) return stdout;
    throw invalidInput(
      `Pull request ${number} could not be fetched. Fetch it yourself, and name its head instead. Git said: ${stderr || (shortMessage ?? "")}`,
    );
  }

  const refs = [`refs/pull/${number}/head`, `refs/merge-requests/${number}/head`];
  const [commit = "", ref = ""] = (await git("ls-remote", "--", remote, ...refs)).split(/\s/);
  if (!isFullId(commit) || !refs.includes(ref)) {
    throw invalidInput(`The remote ${remote} has no pull request ${number}. Check the number.`);
  }
  await git("fetch", ...ONLY_OBJECTS, "--", remote, ref);
  if (await user.git.resolveCommit(commit)) return commit;
  throw invalidInput(`Pull request ${number} changed while it was fetched. Try again.`);
}
