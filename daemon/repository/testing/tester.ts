import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { KeyedQueue } from "../../host/keyed-queue";
import { readOptional } from "../../host/read";
import type { Standing } from "../../protocol/coding";
import { BridgeError } from "../../protocol/errors";
import { Project } from "../commands/project";
import {
  buildCommandFor,
  type Environment,
  furnish,
  holdOutProducts,
  keepBuildCaches,
  withInstalledTree,
} from "../environment/furnish";
import { Installer } from "../environment/installer";
import type { Ending, Finished, Shell } from "../environment/shell";
import type { Worktree } from "../git/worktree";
import type { CommandResult } from "../sandbox/sandbox";
import { factsOfOutput } from "./output-facts";
import { editsWithoutLinters, withoutLinters } from "./linters";
import { withReporting } from "./reporting";
import { type Attempt, reproduce, type Steps } from "./reproduce";
import { readResults } from "./results";
import { findStanding, type Probe } from "./standing";
import { type Declared, declaredBy, goesByExitCodes, type Suite, tallyOf } from "./tally";

const BUILD_FAILED = "The build failed, so no test ran.";
const RUNS_WHOLE_PROGRAMS = /\b(ctest|meson test)\b/;
/** An undone change may hang where the candidate does not. */
const PROBE_TIME = { factor: 5, leastMs: 120_000 };

interface StoredSuite extends Suite {
  durationMs: number;
  exitCode: number | null;
}

interface TestOrder {
  purpose: "base" | "gate" | "probe";
  tree: Worktree;
  build: string | null;
  signal: AbortSignal;
  name?: string;
  skipsLinters?: boolean;
  /** The run to compare with, and whether its failures may fail again. */
  before?: StoredSuite;
  declared?: Declared;
  acceptsKnownFailures?: boolean;
}

export interface Candidate {
  commit: string;
  /** It has dependencies of its own, from `Installer.installOwn`. */
  hasOwnEnvironment: boolean;
  acceptsKnownFailures: boolean;
}

/** Builds and tests the commits of one workspace, each in a fresh checkout. */
export class Tester {
  readonly installer: Installer;
  private readonly furnishing = new KeyedQueue();

  constructor(
    readonly shell: Shell,
    cacheDir: string,
  ) {
    this.installer = new Installer(shell, cacheDir);
  }

  /** Installs first if need be. Resolves to the run of the tests, and then those of the checks. */
  async testBase(signal: AbortSignal): Promise<Finished[]> {
    const { workspace } = this.shell;
    const { base } = workspace;
    const test = async (tree: Worktree, environment: Environment, build: string | null) => {
      const runs = await this.testAndCheck(environment, { purpose: "base", tree, build, signal });
      const [tests] = runs;
      await holdOutProducts(this.shell, tree);
      if (tests?.outcome === "passed" || tests?.tests?.ran) {
        const { installation } = environment;
        await installation.update({
          tried: [...new Set([...installation.record.tried, tests.command])],
        });
        await keepBuildCaches(this.shell, environment, tree);
      }
      return runs;
    };

    // The tree in which set-up ran has just been built, which spares a first run a second build.
    const inPlace = (await this.installer.findShared())
      ? undefined
      : await workspace.withFreshTree(base, async (tree) => {
          const { environment, isTreeReady } = await this.installer.installShared(tree, signal);
          if (!isTreeReady) return undefined;
          const runs = await test(tree, environment, this.shell.settings().commands.build);
          await workspace.discardInBackground(tree);
          return runs;
        });
    if (inPlace) return inPlace;
    const environment = await this.environment(false, signal);
    const build = await buildCommandFor(this.shell, environment, base);
    return withInstalledTree(this.shell, environment, base, (tree) =>
      test(tree, environment, build),
    );
  }

  async testCandidate(candidate: Candidate, signal: AbortSignal): Promise<Finished[]> {
    const { commits, base } = this.shell.workspace;
    const { commit, acceptsKnownFailures } = candidate;
    const environment = await this.environment(candidate.hasOwnEnvironment, signal);
    const order = {
      purpose: "gate" as const,
      build: await buildCommandFor(this.shell, environment, commit),
      before: await this.storedSuite(base),
      declared: await declaredBy(commits, base, commit),
      acceptsKnownFailures,
      signal,
    };
    return withInstalledTree(this.shell, environment, commit, (tree) =>
      this.testAndCheck(environment, { ...order, tree }),
    );
  }

  /** For a candidate whose tests have passed. Nothing, if it is interrupted. */
  async findStanding(candidate: Candidate, signal: AbortSignal): Promise<Standing | undefined> {
    const { repository, base } = this.shell.workspace;
    const red = candidate.acceptsKnownFailures ? "known_failures" : "failed";
    const standing = await findStanding({
      repository,
      base,
      commit: candidate.commit,
      onBase: (await this.storedSuite(base))?.exitCode === 0 ? "passed" : red,
      goesByExitCodes: goesByExitCodes(await this.storedSuite(candidate.commit)),
      fails: async (probe) => signal.aborted || this.fails(probe, candidate, signal),
    });
    return signal.aborted ? undefined : standing;
  }

  /** In an agent's own tree, which gets its dependencies the first time. */
  async runForAgent(tree: Worktree, command: string, candidate: Candidate, signal: AbortSignal) {
    const environment = await this.environment(candidate.hasOwnEnvironment, signal);
    await this.furnishing.run(tree.name, () => furnish(this.shell, environment, tree, signal));
    await mkdir(tree.cachesDir, { recursive: true });
    const provisions = await environment.downloads.forTests(tree.cachesDir);
    const { commit } = candidate;
    return this.shell.run({ purpose: "agent", tree, command, commit, provisions, signal });
  }

  async reproduce(candidate: Candidate, steps: Steps, signal: AbortSignal): Promise<Attempt> {
    const environment = await this.environment(candidate.hasOwnEnvironment, signal);
    return reproduce(this.shell, environment, candidate.commit, steps, signal);
  }

  /** The shared one is made again if it has been pruned. */
  async environment(isOwn: boolean, signal: AbortSignal): Promise<Environment> {
    const { installer, shell } = this;
    const found = await (isOwn ? installer.findOwn() : installer.findShared());
    if (found) return found;
    if (isOwn)
      throw new BridgeError("conflict", "The agents' dependencies are no longer installed.");
    const { workspace } = shell;
    const install = (tree: Worktree) => installer.installShared(tree, signal);
    return (await workspace.withFreshTree(workspace.base, install)).environment;
  }

  private async fails(probe: Probe, candidate: Candidate, signal: AbortSignal): Promise<boolean> {
    const { repository, base } = this.shell.workspace;
    const { of, edits, name, keepsLinters = false } = probe;
    const environment = await this.environment(of !== base && candidate.hasOwnEnvironment, signal);
    const before = await this.storedSuite(of);
    const edited = await repository.withEdits(of, edits);
    const linters = keepsLinters ? [] : await editsWithoutLinters(repository, edited);
    const order = {
      purpose: "probe" as const,
      // That commit's own build, so that nothing but the files differs from its run.
      build: await buildCommandFor(this.shell, environment, of),
      skipsLinters: !keepsLinters,
      acceptsKnownFailures: true,
      name,
      before,
      signal,
    };
    const commit = await repository.withEdits(edited, linters);
    const { outcome, tests } = await withInstalledTree(this.shell, environment, commit, (tree) =>
      this.test(environment, { ...order, tree }),
    );
    if (outcome === "known_failures") return (tests?.ran ?? 0) < (before?.ran ?? 0);
    return outcome !== "passed";
  }

  private async testAndCheck(environment: Environment, order: TestOrder): Promise<Finished[]> {
    const { tree, signal } = order;
    const runs = [await this.test(environment, order)];
    const provisions = await environment.downloads.forTests(tree.cachesDir);
    for (const [name, command] of Object.entries(this.shell.settings().commands.checks)) {
      if (signal.aborted) break;
      runs.push(
        await this.shell.run({ purpose: "check", name, tree, command, provisions, signal }),
      );
    }
    return runs;
  }

  private async test({ downloads }: Environment, order: TestOrder): Promise<Finished> {
    const { purpose, tree, build, signal, name, before } = order;
    const { test: command, folder } = this.shell.settings().commands;
    const commit = await tree.head();
    const reportsDir = join(tree.cachesDir, "reports");
    await mkdir(reportsDir, { recursive: true });
    const project = await Project.of(this.shell.workspace.commits, commit, folder);
    const reporting = await withReporting(
      order.skipsLinters ? withoutLinters(command) : command,
      project,
      reportsDir,
    );
    const provisions = await downloads.forTests(tree.cachesDir);
    const evidence = {
      reportsDir,
      root: tree.root,
      seenAt: await this.shell.seenAt(tree),
      startedAt: Date.now(),
    };

    const judge = async (result: CommandResult, logFile: string) => {
      // The one package that has tests may be in the part of the output that was left out.
      const whole = result.omittedBytes > 0 ? await readFile(logFile, "utf8") : result.output;
      const results = await readResults({ ...evidence, output: whole });
      const { durationMs, exitCode } = result;
      const { plain, ...facts } = await factsOfOutput(whole, exitCode, reporting.steps, results);
      const isOfPrograms = reporting.steps.some((step) => RUNS_WHOLE_PROGRAMS.test(step));
      const suite = { ...facts, results, isOfPrograms, durationMs, exitCode };
      if (purpose !== "probe") await this.store(commit, suite);
      const output = plain === whole ? result.output : plain.slice(-result.output.length);
      return { ...verdictOn(result, suite, order), output };
    };
    return this.shell.run({
      purpose,
      tree,
      command,
      commit,
      name,
      signal,
      judge,
      built: build ?? undefined,
      script: `${build ? `(\n${build}\n) || { echo "${BUILD_FAILED}"; exit 1; }\n` : ""}${reporting.command}`,
      provisions: { ...provisions, env: { ...provisions.env, ...reporting.env } },
      timeoutMs:
        purpose === "probe" && before
          ? Math.max(PROBE_TIME.leastMs, before.durationMs * PROBE_TIME.factor)
          : undefined,
    });
  }

  private async store(commit: string, suite: StoredSuite): Promise<void> {
    await mkdir(dirname(this.suiteFile(commit)), { recursive: true });
    await writeFileAtomic(this.suiteFile(commit), JSON.stringify(suite));
  }

  private async storedSuite(commit: string): Promise<StoredSuite | undefined> {
    const text = await readOptional(this.suiteFile(commit));
    return text ? (JSON.parse(text) as StoredSuite) : undefined;
  }

  private suiteFile(commit: string): string {
    return join(this.shell.workspace.state.dir, "results", `${commit}.json`);
  }
}

function verdictOn({ exitCode, output }: CommandResult, suite: Suite, order: TestOrder) {
  const tests = tallyOf(suite, order.before, order.declared);
  const ending = (outcome: Ending["outcome"]) => ({ outcome, tests });
  if (exitCode !== 0 && output.trimEnd().endsWith(BUILD_FAILED)) return ending("failed");
  if (suite.ran === 0) return ending("no_tests");
  const hasMoreFailures = (suite.unnamedFailures ?? 0) > (order.before?.unnamedFailures ?? 0);
  if (order.before && hasMoreFailures) return ending("failed");
  const isClean = tests.failed === 0 && !tests.stoppedEarly;
  if (exitCode === 0 && (isClean || !order.before)) return ending("passed");
  // A pipe or a wrapper can lose the runner's exit code, on the base as well.
  const mayFail = exitCode === 0 || order.acceptsKnownFailures;
  const isKnown = mayFail && tests.failed > 0 && tests.newlyFailed === 0 && !tests.stoppedEarly;
  return ending(isKnown ? "known_failures" : "failed");
}
