// Pushes one branch and opens a pull request, through the user's own Git and `gh` or `glab`.
import which from "which";
import { shellWord } from "../../host/shell-word";
import { counted } from "../../present/wording";
import type { Adoption } from "../../protocol/coding";
import { BridgeError, invalidInput, option, wording } from "../../protocol/errors";
import type { UserRepository } from "../git/user-repository";
import type { AsUser } from "./as-user";

export interface Forge {
  program: "gh" | "glab";
  remote: string;
  /** Set if the remote may be a fork, whose owner then has to be named. */
  owner?: string;
  /** The branch to merge into. Default: the repository's own. */
  target?: string;
}

export interface PullRequest {
  branch: string;
  title: string;
  body: string;
}

/** Called first, so that nothing is committed or pushed for a pull request that cannot be opened. */
export async function findForge(user: UserRepository, asUser: AsUser): Promise<Forge> {
  const remotes = await user.remotes();
  const current = await user.currentBranch();
  const ofBranch = async (name: string) =>
    current === null ? undefined : asUser.setting(`branch.${current}.${name}`);
  const upstream = await ofBranch("remote");
  const remote = [
    await ofBranch("pushRemote"),
    await asUser.setting("remote.pushDefault"),
    upstream,
    "origin",
    remotes.length === 1 ? remotes[0] : undefined,
  ].find((name) => name !== undefined && remotes.includes(name));
  if (remote === undefined) {
    throw invalidInput(
      `${user.root} has no remote to push to. Add one, or set remote.pushDefault.`,
    );
  }

  const url = (await asUser.setting(`remote.${remote}.url`)) ?? "";
  const [, host = "", owner] =
    /^(?:\w+:\/\/)?(?:[^@/]*@)?([^:/]+)(?::\d+)?[:/]([^/]+)\//.exec(url) ?? [];
  const program = await programFor(host, asUser);
  const tracked = upstream === "." ? undefined : await ofBranch("merge");
  const target = tracked?.replace("refs/heads/", "");
  return { program, remote, target, owner: remotes.length > 1 ? owner : undefined };
}

async function programFor(host: string, asUser: AsUser): Promise<Forge["program"]> {
  const named = (/gitlab/i.test(host) && "glab") || (/github/i.test(host) && "gh");
  const programs: Forge["program"][] = named ? [named] : ["gh", "glab"];
  const problems = [];
  for (const program of programs) {
    if (!(await which(program, { path: asUser.searchPath, nothrow: true }))) {
      problems.push(`${program} is not on the PATH.`);
      continue;
    }
    const { ok, problem } = await asUser.run(program, ["repo", "view"]);
    if (ok) return program;
    problems.push(`${program} cannot see this repository: ${problem}`);
  }
  const fix = `A pull request needs ${programs.join(" or ")} to be installed, and logged in with its "auth login" command.`;
  throw invalidInput(`${problems.join("\n")}\nNothing was changed or pushed. ${fix}`);
}

/** No `pre-push` runs here, so the user's own commits must not reach the remote in this way. */
export async function requireNoUncheckedCommits(
  { git }: UserRepository,
  { remote }: Forge,
  { commit, branch, hooks }: Pick<Adoption, "commit" | "branch" | "hooks">,
): Promise<void> {
  if (!commit || !hooks?.notRun.some((name) => name.startsWith("pre-push"))) return;
  const unpushed = Number(
    await git.text(["rev-list", "--count", `${commit}^`, "--not", "--remotes"]),
  );
  if (unpushed === 0) return;
  const push = ["git", "push", remote, branch ?? ""].map(shellWord).join(" ");
  throw new BridgeError(
    "conflict",
    wording`The branch is made, but was not pushed: it has ${counted(unpushed, "unpushed commit")} of yours, and your pre-push hook cannot run here. Run \`${push}\`, and adopt it again in the same way. To push without the hook, add ${option("hooks", "false")}.`,
  );
}

/** Resolves to the pull request's address, also if it was open already. */
export async function openPullRequest(
  asUser: AsUser,
  { program, remote, owner, target }: Forge,
  { branch, title, body }: PullRequest,
): Promise<string> {
  const ref = `refs/heads/${branch}`;
  const only = ["--no-follow-tags", "--recurse-submodules=no", "--set-upstream"];
  // An empty lease creates the branch and never moves one, such as a "develop" that only the remote has.
  const ifNew = `--force-with-lease=${ref}:`;
  const pushed = await asUser.git(["push", ...only, ifNew, "--", remote, `${ref}:${ref}`]);
  const again = "Fix that, and adopt it again in the same way.";
  if (!pushed.ok) {
    const reason = pushed.problem.includes("(stale info)")
      ? `${remote} has another branch of that name. Choose another name.`
      : `${pushed.problem}\n${again}`;
    throw new BridgeError(
      "conflict",
      `The branch ${branch} is made, but was not pushed: ${reason}`,
    );
  }

  const head = owner === undefined ? branch : `${owner}:${branch}`;
  const args =
    program === "gh"
      ? ["pr", "create", `--head=${head}`, "--body-file=-"]
      : [
          "mr",
          "create",
          `--source-branch=${branch}`,
          `--description=${withoutQuickActions(body)}`,
          "--yes",
        ];
  if (target && target !== branch) {
    args.push(`${program === "gh" ? "--base" : "--target-branch"}=${target}`);
  }
  const { ok, stdout, problem } = await asUser.run(program, [...args, `--title=${title}`], body);
  const said = ok ? stdout : /already exists[^]*/.exec(problem)?.[0];
  const address = said?.match(/https?:\/\/\S+\/(pull|merge_requests)\/\d+/g)?.at(-1);
  if (address) return address;
  throw new BridgeError(
    "conflict",
    `The branch ${branch} is pushed to ${remote}, but ${program} named no pull request: ${problem || stdout}\n${again}`,
  );
}

/** GitLab takes a line such as "/merge" for a command of the user's. */
function withoutQuickActions(body: string): string {
  return body.replace(/^(?=\/[a-z])/gim, " ");
}
