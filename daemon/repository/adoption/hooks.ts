// Runs the user's commit hooks as `git commit` would, but in the sandbox and on a fresh checkout.
import { constants } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { shellWord } from "../../host/shell-word";
import { type Environment, withInstalledTree } from "../environment/furnish";
import type { Finished, Shell } from "../environment/shell";
import { withParent } from "../files/folder";
import { isolatedGit } from "../git/git";
import { editOf } from "../git/private-repository";
import type { Worktree } from "../git/worktree";
import type { CommitStore } from "../snapshots/store";
import type { Proposal } from "./adopt";
import { COMMIT_HOOKS, type HookFile, type Hooks } from "./hook-files";
import { mergeStep } from "./work";

const GIT_FOLDER = "git";
/** As deep in the tree as `.git/hooks`, since a hook may find the checkout from its own path. */
const STAND_IN = ".agent-bridge-git";
const MESSAGE_FILE = "COMMIT_EDITMSG";
const REWRITE_FILE = "rewritten.patch";
const NEVER_LENT =
  /^(core|extensions|include\w*|remote|url|https?|credential|filter|gpg)\.|token|pass|secret$|key|auth/i;
/** Set for every other command. Under them a hook may pass without doing anything. */
const TURN_HOOKS_OFF = "CI HUSKY";
/** The hooks of lefthook and of husky 4 say this, and then exit with 0. */
const GAVE_UP = /^Can't find (\w+ in PATH|Husky)/m;

export interface HookSetting {
  store: CommitStore;
  /** Its workspace has the proposal's parent as its base. */
  shell: Shell;
  environment: Environment;
  signal: AbortSignal;
}

/** The runs end with the first that fails. */
export async function runHooks(
  { store, shell, environment, signal }: HookSetting,
  hooks: Hooks,
  proposal: Proposal,
): Promise<{ proposal: Proposal; runs: (Finished & { name: string })[] }> {
  const asBefore = hooks.withheld.map(({ path, before }) => editOf(path, before));
  const commit = await store.repository.withEdits(proposal.commit, asBefore);
  await shell.workspace.bringIn(commit);

  return withInstalledTree(shell, environment, commit, async (tree) => {
    const provisions = await environment.downloads.forTests(tree.cachesDir);
    await lendRepository(shell, tree, proposal.branch, await settingsFor(hooks, store));
    const messageFile = join(tree.cachesDir, MESSAGE_FILE);
    const rewriteFile = join(tree.cachesDir, REWRITE_FILE);
    await writeFile(messageFile, `${proposal.message}\n`);
    const argumentsOf: Record<string, string[]> = {
      "prepare-commit-msg": [messageFile, "message"],
      "commit-msg": [messageFile],
    };
    // That repository is the hooks' to write, so Git opens it only inside the sandbox.
    const exportIndex = `git diff-index --cached --binary ${commit} > ${shellWord(rewriteFile)}`;

    const runs = [];
    for (const name of COMMIT_HOOKS) {
      const program = hooks.programs.get(name);
      if (!program) continue;
      layOut(hooks, tree);
      const file = `./${placeInTree(program)}`;
      const call = [file, ...(argumentsOf[name] ?? [])].map(shellWord).join(" ");
      const run = await shell.run({
        purpose: "hook",
        name,
        tree,
        command: name,
        script: `unset ${TURN_HOOKS_OFF}; ${call} && ${exportIndex}`,
        commit,
        signal,
        judge: ({ output }) =>
          Promise.resolve(GAVE_UP.test(output) ? { outcome: "failed", exitCode: 127 } : {}),
        provisions: {
          ...provisions,
          writable: [...(provisions.writable ?? []), tree.cachesDir],
          env: { ...provisions.env, GIT_EDITOR: ":" },
        },
      });
      runs.push({ ...run, name });
      if (run.outcome !== "passed") return { proposal, runs };
    }

    const rewritten = await withPatch(store, commit, await readPlainFile(rewriteFile));
    const { merged } = await mergeStep(
      store,
      { base: commit, commit: rewritten },
      proposal.commit,
      ["--strategy-option=ours"],
    );
    const message = (await readPlainFile(messageFile)).toString();
    return { proposal: { ...proposal, commit: merged, message }, runs };
  });
}

/** Who the user is, and those of their Git settings that a hook names, unless they may be secret. */
async function settingsFor({ files }: Hooks, { user }: CommitStore): Promise<[string, string][]> {
  const { name, email } = await user.identity();
  const text = files.map(({ content }) => content.toString().toLowerCase()).join("\n");
  const named = (await user.git.fields(["config", "--list", "-z"]))
    .map((entry): [string, string] => {
      const [key = "", ...lines] = entry.split("\n");
      return [key, lines.length > 0 ? lines.join("\n") : "true"];
    })
    .filter(([key]) => text.includes(key.toLowerCase()) && !NEVER_LENT.test(key));
  return [...named, ["core.bare", "false"], ["user.name", name], ["user.email", email]];
}

/** Hooks stage and stash, so the tree gets a repository of its own, with the change staged. */
async function lendRepository(
  { workspace }: Shell,
  tree: Worktree,
  branch: string,
  settings: [string, string][],
): Promise<void> {
  const { repository, base, state } = workspace;
  const dir = join(tree.cachesDir, GIT_FOLDER);
  await mkdir(join(dir, "info"), { recursive: true });
  const format = await repository.git.text(["rev-parse", "--show-object-format"]);
  const git = isolatedGit(tree.root).with({ env: { GIT_DIR: dir } });
  await git.text(["init", "-q", `--object-format=${format}`, `--initial-branch=${branch}`]);
  await writeFile(join(dir, "objects/info/alternates"), `${repository.objectsDir}\n`);
  await writeFile(join(dir, "info/exclude"), `${await repository.excludes()}\n/${STAND_IN}/\n`);
  const shallow = await repository.shallowCommits();
  if (shallow) await writeFile(join(dir, "shallow"), shallow);
  await writeFile(join(tree.root, ".git"), `gitdir: ${dir}\n`);

  for (const setting of settings) await git.text(["config", "--", ...setting]);
  await git.text(["update-ref", "HEAD", base]);
  await git.text(["read-tree", await tree.head()]);
  await git.onPaths(["update-index", "--skip-worktree"], state.current.extras.omitted ?? []);
  await git.attempt(["update-index", "-q", "--refresh"]);
}

/** Before each hook, since the one before it may have run code that rewrites hooks. */
function layOut({ files }: Hooks, { root, cachesDir }: Worktree): void {
  for (const file of files) {
    const write = (under: string, place: string) =>
      withParent(under, place, { create: true }, (folder, name) =>
        folder.replace(name, file.content, file.mode),
      );
    write(root, placeInTree(file));
    if (!file.isInTree) write(cachesDir, posix.join(GIT_FOLDER, "hooks", file.path));
  }
}

function placeInTree({ path, isInTree }: HookFile): string {
  return isInTree ? path : posix.join(STAND_IN, "hooks", path);
}

/** A hook may have put a link or a pipe in its place. */
function readPlainFile(file: string): Promise<Buffer> {
  return readFile(file, { flag: constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK });
}

async function withPatch({ repository }: CommitStore, commit: string, patch: Buffer) {
  if (patch.length === 0) return commit;
  return repository.withScratchFolder(async (scratch) => {
    const git = repository.git.with({ env: { GIT_INDEX_FILE: join(scratch, "index") } });
    await git.text(["read-tree", commit]);
    await git.text(["apply", "--cached", "--whitespace=nowarn", "-"], { input: patch });
    const tree = await git.text(["write-tree", "--missing-ok"]);
    return git.commitTree({ tree, parents: [commit], message: "Hooks" });
  });
}
