import { existsSync, realpathSync, rmSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import which from "which";
import { KeyedQueue } from "../../host/keyed-queue";
import { readOptional } from "../../host/read";
import { removeFolder } from "../../host/remove-folder";
import { nameSome } from "../../present/plain-text";
import { BridgeError } from "../../protocol/errors";
import { hashOf } from "../../host/sha256";
import { Project } from "../commands/project";
import { rebuildCommand } from "../commands/rebuild";
import { DEPENDENCIES } from "../commands/review";
import { traceTestScript } from "../commands/test-script";
import { withParent } from "../files/folder";
import type { Difference } from "../git/commit-reader";
import type { Worktree } from "../git/worktree";
import { REDACTED } from "../sandbox/output";
import { causeIn } from "../testing/diagnose";
import { copyFolder, moveFolder, replaceInFiles } from "./copy";
import { Downloads } from "./downloads";
import { addGrants, type Environment, hasRoomFor, rebuildOffline } from "./furnish";
import {
  Installation,
  type InstallationRecord,
  INSTALLATIONS,
  isDependency,
  isThrowaway,
} from "./installations";
import { findRegistries, PROJECT_FILES, type Registries } from "./registries";
import type { Finished, Shell } from "./shell";

const ALSO_DECIDES =
  /(^|\/)(package\.json|\.(nvmrc|tool-versions|\w+-version)|rust-toolchain[\w.]*|(patches|\.yarn)\/.*)$/;
export const OWN_ENVIRONMENT = "own-environment";
const RUNTIMES = ["node", "python3", "ruby", "java", "cargo", "go", "bun", "deno", "cc"];

export function decidesInstallation(path: string): boolean {
  return DEPENDENCIES.test(path) || ALSO_DECIDES.test(path);
}

/** Two runs on one repository share an installation, so the second waits for the first. */
const installing = new KeyedQueue();

export class SetUpFailed extends BridgeError {
  /** With `outputs`, set-up itself passed, but it cannot make those again without the network. */
  constructor(
    readonly run: Finished,
    outputs: string[] = [],
  ) {
    const how =
      run.outcome === "timed_out" ? "ran out of time" : `exited with ${run.exitCode ?? "a signal"}`;
    const problem =
      outputs.length > 0
        ? `Set-up made ${nameSome(outputs)}, and cannot be run again without the network, so a change could be tested against an old build. Move the part that builds into the build command; an empty one says that set-up only downloads.`
        : `The set-up command (${run.command}) ${how}. ${run.hint ?? `It said:\n${causeIn(run.output)}\n`}`;
    super("bad_config", `${problem} Its output is in ${run.logFile}.`);
  }
}

/** Runs the set-up command, once for each set of manifests, and keeps what it made. */
export class Installer {
  constructor(
    private readonly shell: Shell,
    private readonly cacheDir: string,
  ) {}

  /** What is kept for the base, from this workspace or an earlier one. */
  async findShared(): Promise<Environment | undefined> {
    const { key, pinned } = await this.sharedNames();
    const installation = (await Installation.find(pinned)) ?? (await Installation.find(key));
    return installation && { installation, downloads: this.downloadsIn(this.cacheDir) };
  }

  /** On the user's own code. `tree` is a fresh checkout of the base; if it was used, it is ready. */
  installShared(tree: Worktree, signal: AbortSignal) {
    return installing.run(this.cacheDir, async () => {
      const found = await this.findShared();
      if (found) return { environment: found, isTreeReady: false };
      const { key, pinned } = await this.sharedNames();
      const downloads = this.downloadsIn(this.cacheDir);
      const installation = await Installation.create(key, async (files) => {
        const { record, isPinned } = await this.setUp(tree, downloads, files, signal);
        return { record, dir: isPinned ? pinned : key };
      });
      return { environment: { installation, downloads }, isTreeReady: true };
    });
  }

  async findOwn(): Promise<Environment | undefined> {
    const installation = await Installation.find(join(this.ownDir, "installation"));
    return installation && { installation, downloads: this.downloadsIn(this.ownDir) };
  }

  /**
   * On agents' code, with caches that no other work will use.
   * Resolves to the tracked files that it rewrote, such as a lockfile.
   */
  async installOwn(commit: string, signal: AbortSignal): Promise<Difference[]> {
    await removeFolder(this.ownDir);
    const [shared, downloads] = [this.downloadsIn(this.cacheDir), this.downloadsIn(this.ownDir)];
    await installing.run(this.cacheDir, async () => {
      if (existsSync(shared.dir)) await copyFolder(shared.dir, downloads.dir);
    });
    const dir = join(this.ownDir, "installation");
    let rewritten: Difference[] = [];
    await this.shell.workspace.withFreshTree(commit, (tree) =>
      Installation.create(dir, async (files) => {
        const result = await this.setUp(tree, downloads, files, signal);
        rewritten = result.rewritten;
        return { record: result.record, dir };
      }),
    );
    return rewritten;
  }

  /** The checkout's own settings count as they are on the user's disk, never as an agent left them. */
  async registries(): Promise<Registries & { projectFiles: Record<string, string> }> {
    const { checkout, host } = this.shell;
    const projectFiles: Record<string, string> = {};
    for (const folder of ["", this.shell.settings().commands.folder]) {
      for (const path of PROJECT_FILES.map((name) => posix.join(folder, name))) {
        const text = await readOptional(join(checkout, path));
        if (text) projectFiles[path] = text;
      }
    }
    return { ...findRegistries(host, projectFiles), projectFiles };
  }

  private async setUp(tree: Worktree, downloads: Downloads, files: string, signal: AbortSignal) {
    const { setup, folder } = this.shell.settings().commands;
    const { commits } = this.shell.workspace;
    const commit = await tree.head();
    await addGrants(this.shell, tree);
    const made = setup === null ? [] : await this.download(setup, tree, downloads, signal);
    for (const path of made) await moveFolder(join(tree.root, path), join(files, path));

    const after = setup === null ? commit : await tree.snapshotOfTracked();
    const rewritten = await commits.differences(commit, after);
    await tree.write(rewritten.map(({ path, before }) => ({ path, version: before })));
    await downloads.copyTo(tree.cachesDir);

    const dependencies = made.filter((path) => isDependency(files, path));
    const outputs = made.filter(
      (path) => !dependencies.includes(path) && !isThrowaway(files, path),
    );
    const rebuild =
      setup && (await rebuildCommand(setup, await Project.of(commits, commit, folder)));
    const bringBack = async (paths: string[]) => {
      for (const path of paths.filter((each) => hasRoomFor(tree.root, each))) {
        await copyFolder(join(files, path), join(tree.root, path));
      }
    };
    await bringBack(dependencies);
    const attempt = () => rebuildOffline(this.shell, tree, downloads, rebuild ?? "", signal);
    const first = rebuild ? await attempt() : undefined;

    // What an offline run does not make again may have been downloaded, so it is kept.
    const isRemade = (path: string) =>
      first?.outcome === "passed" && existsSync(join(tree.root, path));
    const fixed = outputs.filter((path) => !isRemade(path));
    for (const path of fixed) await removeFolder(join(tree.root, path));
    await bringBack(fixed);
    const last = first && first.outcome !== "passed" && fixed.length > 0 ? await attempt() : first;
    const rebuilds = last === undefined || last.outcome === "passed";
    const isSplit = this.shell.settings().commands.build !== null;
    if (last && !rebuilds && (signal.aborted || (fixed.length > 0 && !isSplit))) {
      throw new SetUpFailed(last, fixed);
    }

    const paths = [...dependencies, ...fixed];
    for (const path of made.filter((each) => !paths.includes(each)))
      await removeFolder(join(files, path));
    const madeAt = await this.shell.seenAt(tree);
    const record: InstallationRecord = {
      paths,
      madeAt,
      rebuilds,
      fixed,
      createdAt: Date.now(),
      tried: [],
    };
    return { record, rewritten, isPinned: fixed.length > 0 || !rebuilds };
  }

  /** Resolves to the topmost paths that the command made, with no credential left in them. */
  private async download(
    command: string,
    tree: Worktree,
    downloads: Downloads,
    signal: AbortSignal,
  ) {
    const registries = await this.registries();
    const lent = Object.entries(registries.projectFiles).filter(([path]) =>
      hasRoomFor(tree.root, path),
    );
    for (const [path, text] of lent) await writeFile(join(tree.root, path), text, { mode: 0o600 });
    const before = new Set(await tree.untracked());

    const provisions = await downloads.forSetUp(command, registries);
    const run = await this.shell.run({ purpose: "setup", tree, command, provisions, signal });
    const blanks = new Map(registries.secrets.map((secret) => [secret, REDACTED]));
    await replaceInFiles(downloads.dir, downloads.shown, blanks);
    if (run.outcome !== "passed") throw new SetUpFailed(run);

    for (const [path] of lent) {
      withParent(tree.root, path, { create: true }, (folder, name) =>
        folder.at(name, (file) => rmSync(file, { force: true })),
      );
    }
    const made = (await tree.untracked()).filter((path) => !before.has(path));
    await replaceInFiles(tree.root, [...made, ...(await tree.editedTracked())], blanks);
    return made;
  }

  private async sharedNames(): Promise<{ key: string; pinned: string }> {
    const { workspace, host } = this.shell;
    const { commands, grants } = this.shell.settings();
    const { setup, folder } = commands;
    const root = await Project.of(workspace.commits, workspace.base);
    const { files: scripts } = await traceTestScript(setup ?? "", folder, root);
    const manifests = (await workspace.commits.entries(workspace.base)).filter(
      ({ path }) => decidesInstallation(path) || scripts.has(path),
    );
    const runtimes = RUNTIMES.map((name) => {
      const program = which.sync(name, { path: host.env.PATH, nothrow: true });
      return program && [realpathSync(program), statSync(program).mtimeMs];
    });
    const inputs = [
      [this.cacheDir, setup, folder, commands.build !== null, grants.sandbox, grants.copy],
      grants.env.map((entry) => [entry, host.env[entry]]),
      manifests.map(({ path, id }) => [path, id]),
      [runtimes, workspace.state.current.extras.omitted],
    ];
    const key = join(this.cacheDir, INSTALLATIONS, hashOf(inputs).slice(0, 16));
    const tree = await workspace.repository.git.treeOf(workspace.base);
    return { key, pinned: `${key}-${tree.slice(0, 16)}` };
  }

  private downloadsIn(dir: string): Downloads {
    return new Downloads(join(dir, "downloads"), this.shell.host);
  }

  private get ownDir(): string {
    return join(this.shell.workspace.state.dir, OWN_ENVIRONMENT);
  }
}
