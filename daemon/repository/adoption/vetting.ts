import { existsSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { join, posix } from "node:path";
import { removeFolder } from "../../host/remove-folder";
import { plainText } from "../../present/plain-text";
import { hasPassed } from "../../present/states";
import type { Adoption } from "../../protocol/coding";
import { type BridgeError, option, type Wording, wording } from "../../protocol/errors";
import { HOOKS } from "../../protocol/setup-api";
import { DEPENDENCIES } from "../commands/review";
import { OWN_ENVIRONMENT } from "../environment/installer";
import { type Finished, type Recorder, type Settings, Shell } from "../environment/shell";
import { REVIEW_HOOKS } from "../git/hooks-folder";
import { pathsOf } from "../git/scanner";
import { Workspace } from "../git/workspace";
import type { Sandbox } from "../sandbox/sandbox";
import type { CommitStore } from "../snapshots/store";
import { type Candidate, Tester } from "../testing/tester";
import type { Proposal } from "./adopt";
import { unchanged } from "./checkout";
import { COMMIT_HOOKS, findHooks } from "./hook-files";
import { runHooks } from "./hooks";
import { haveSameFiles, type Step } from "./work";

const SHOWN_OUTPUT_CHARS = 2000;
/** The shell's codes for a program that is missing, or cannot be started. */
const COULD_NOT_RUN = [126, 127];

export interface VettingOrder {
  store: CommitStore;
  sandbox: Sandbox;
  settings: () => Settings;
  record: Recorder;
  stateDir: string;
  /** For a checkout of its own, which is removed afterwards. */
  dir: string;
  signal: AbortSignal;
  /** What the run's gate tested, and the folder of that run's workspace. */
  tested: Candidate & { dir: string };
  /** The changes that any run has put into the working files. */
  applied?: Step[];
  runsHooks: boolean;
  runsTests: boolean;
  /** What the user can do if the tests fail. */
  onFailure: Wording;
}

/** Puts a commit through the user's hooks and, unless its very files were tested, the tests. */
export class Vetting {
  hooks: Adoption["hooks"];
  /** The runs of the tests and the checks, if they were run again. */
  tests: Finished[] | undefined;
  private opened: Promise<{ shell: Shell; tester: Tester }> | undefined;

  constructor(private readonly order: VettingOrder) {}

  async vet(proposed: Proposal): Promise<Proposal> {
    const { store, tested, runsTests, dir } = this.order;
    try {
      const proposal = await this.passHooks(proposed);
      if (runsTests && !(await haveSameFiles(store, proposal.commit, tested.commit))) {
        await this.passTests(proposal);
      }
      return proposal;
    } finally {
      await removeFolder(dir);
    }
  }

  private async passHooks(proposed: Proposal): Promise<Proposal> {
    const { store, applied, runsHooks, signal } = this.order;
    const { parent, commit, withoutWork = parent } = proposed;
    const hooks = await findHooks(store, { base: withoutWork, commit }, applied);
    const names = [...hooks.programs.keys()];
    const ran = names.filter((name) => runsHooks && COMMIT_HOOKS.includes(name));
    const hasReview = (name: string) =>
      existsSync(store.user.sharedPath(`${REVIEW_HOOKS}/${name}`));
    const notRun = [
      ...names.filter((name) => !ran.includes(name)),
      ...HOOKS.filter(hasReview).map((name) => `${name} (its review)`),
    ];
    this.hooks = { ran, notRun, withheld: [], rewrote: [], rewroteMessage: false };
    if (ran.length === 0) return proposed;

    const { shell, tester } = await this.open(proposed);
    const environment = await tester.environment(await this.hasOwnEnvironment(proposed), signal);
    const { proposal, runs } = await runHooks(
      { store, shell, environment, signal },
      hooks,
      proposed,
    );
    if (signal.aborted) throw interrupted();
    const failed = runs.find((run) => !hasPassed(run));
    if (failed) {
      const verdict = COULD_NOT_RUN.includes(failed.exitCode ?? 0)
        ? "could not run in the sandbox"
        : "did not pass";
      const skip = wording`To commit without your hooks, add ${option("hooks", "false")}.`;
      const reword = wording`Give another message with ${option("message")}. `;
      const advice = failed.name === "commit-msg" ? [...reword, ...skip] : skip;
      throw refusalFor(failed, `Your ${failed.name} hook ${verdict}.`, advice);
    }
    const message = plainText(proposal.message).trim();
    if (message === "") throw unchanged("Your hooks left no commit message.");
    this.hooks = {
      ...this.hooks,
      withheld: pathsOf(hooks.withheld),
      rewrote: pathsOf(await store.commits.differences(proposed.commit, proposal.commit)),
      rewroteMessage: message !== proposed.message.trim(),
    };
    return { ...proposal, message };
  }

  private async passTests(proposal: Proposal): Promise<void> {
    const { tested, signal, onFailure } = this.order;
    const advice = [...onFailure, ...wording`To take it without tests, add ${option("untested")}.`];
    const { shell, tester } = await this.open(proposal);
    if (tested.hasOwnEnvironment && !(await this.hasOwnEnvironment(proposal))) {
      const problem =
        "The change alters the dependencies. Testing it here takes a new set-up on the agents' code, which needs your consent in a run.";
      throw unchanged(problem, advice);
    }
    await shell.workspace.bringIn(proposal.commit);
    const test = () => tester.testCandidate({ ...tested, commit: proposal.commit }, signal);
    let runs = await test();
    // The branch alone is tested only to explain a failure, or to tell a known one from a new one.
    const isClean = runs.every(({ outcome, tests }) => outcome === "passed" && !tests?.failed);
    const alone = isClean || signal.aborted ? [] : await tester.testBase(signal);
    const mayBeKnown =
      runs[0]?.tests?.failed && (tested.acceptsKnownFailures || hasPassed(runs[0]));
    if (mayBeKnown && !signal.aborted) runs = await test();
    if (signal.aborted) throw interrupted();

    const failed = runs.find((run) => !hasPassed(run));
    if (failed) {
      const without = alone[runs.indexOf(failed)]?.outcome === "passed" ? "passes" : "also fails";
      const problem = `\`${failed.command}\` does not pass on the commit for ${proposal.branch}, and ${without} without the change.`;
      throw refusalFor(failed, problem, advice);
    }
    this.tests = runs;
  }

  /** The dependencies that the user allowed in the run serve while no manifest differs. */
  private async hasOwnEnvironment({ commit }: Proposal): Promise<boolean> {
    const { store, tested } = this.order;
    if (!tested.hasOwnEnvironment || !existsSync(join(tested.dir, OWN_ENVIRONMENT))) return false;
    const changed = pathsOf(await store.commits.differences(tested.commit, commit));
    return !changed.some(
      (path) => DEPENDENCIES.test(path) || posix.basename(path) === "package.json",
    );
  }

  private open({ parent }: Proposal) {
    const { store, sandbox, settings, record, stateDir, dir, tested } = this.order;
    const create = async () => {
      const request = { dir, id: "adoption", store, base: parent, stateDir, isPrivate: true };
      const shell = new Shell(await Workspace.create(request, []), sandbox, settings, record);
      if (tested.hasOwnEnvironment) {
        await symlink(join(tested.dir, OWN_ENVIRONMENT), join(dir, OWN_ENVIRONMENT));
      }
      return { shell, tester: new Tester(shell, store.cacheDir) };
    };
    return (this.opened ??= create());
  }
}

function interrupted(): BridgeError {
  return unchanged("The adoption was interrupted.");
}

function refusalFor(run: Finished, problem: string, advice: Wording): BridgeError {
  const output = plainText(run.output).trim().slice(-SHOWN_OUTPUT_CHARS);
  const lines = [problem, output, run.hint, `The whole output is in ${run.logFile}.`];
  return unchanged(lines.filter(Boolean).join("\n"), advice);
}
