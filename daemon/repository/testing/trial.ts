import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { repositoryConfig } from "../../config/repositories";
import type { Config } from "../../config/schema";
import { removeFolder } from "../../host/remove-folder";
import type { Trial, TrialEvent } from "../../protocol/coding";
import { type GivenCommands, settleCommands } from "../commands/settle";
import { SetUpFailed } from "../environment/installer";
import { type Finished, type Recorder, Shell } from "../environment/shell";
import { Workspace } from "../git/workspace";
import type { Sandbox } from "../sandbox/sandbox";
import { openCheckout, startingPoint } from "../snapshots/starting-point";
import { Tester } from "./tester";

const SHOWN_OUTPUT_CHARS = 3000;

export interface TrialRequest extends GivenCommands {
  repository: string;
  base?: string;
}

export interface TrialHost {
  stateDir: string;
  config: Config;
  sandbox: Sandbox;
  /** Names its folder. */
  id: string;
  signal: AbortSignal;
  onEvent: (event: TrialEvent) => void;
}

/** Installs and tests a repository as a coding run would before its first turn, with no agent. */
export async function tryRepository(
  request: TrialRequest & { searchPath: string },
  host: TrialHost,
): Promise<Trial> {
  const { stateDir, config, sandbox, signal } = host;
  const checkout = await openCheckout(stateDir, request.repository);
  const { store } = checkout;
  const { commit: base, leftOut } = await startingPoint(store, request.base);
  const { searchPath } = request;
  const { commands, testFrom } = await settleCommands(config, checkout, base, request);
  const grants = repositoryConfig(config, store.user.root, commands.folder);
  await sandbox.check(grants);
  const plan = { folder: join(store.user.root, commands.folder), commands, testFrom };
  host.onEvent({ type: "planned", ...plan });

  const notes = leftOut.map(({ path, reason }) => `${path} is left out: ${reason}.`);
  const trial: Trial = { ok: false, ...plan, steps: [], notes, problem: null };
  if (commands.test === "") return { ...trial, problem: NO_COMMAND };

  const logs = join(store.cacheDir, "trial-logs", host.id);
  await removeFolder(join(logs, ".."));
  await mkdir(logs, { recursive: true, mode: 0o700 });
  const dir = join(trialsDir(stateDir), host.id);
  try {
    const order = { dir, id: "trial", store, base, stateDir, isPrivate: true };
    const workspace = await Workspace.create(order, []);
    notes.push(...workspace.missing.map(({ message }) => message));
    const timeoutMs = config.sessions.coding_agent_timeout_ms;
    const settings = () => ({ commands, grants, searchPath, timeoutMs });
    const shell = new Shell(workspace, sandbox, settings, recorder(trial, logs, host));
    const tester = new Tester(shell, store.cacheDir);
    if (shell.unsetGrants) notes.push(shell.unsetGrants);
    if (commands.setup !== null && (await tester.installer.findShared())) {
      notes.push("Set-up had run for these manifests, so its result was used again.");
    }
    const runs = await tester.testBase(signal);
    const failed = runs.find(({ outcome }) => outcome !== "passed");
    if (!failed) return { ...trial, ok: true };
    if (failed.outcome === "no_tests") return { ...trial, problem: NO_TESTS };
    const hint = notes.includes(failed.hint ?? "") ? undefined : failed.hint;
    return { ...trial, problem: problemWith({ ...failed, hint }) };
  } catch (error) {
    if (error instanceof SetUpFailed) return { ...trial, problem: error.message };
    throw error;
  } finally {
    await removeFolder(dir);
  }
}

export function trialsDir(stateDir: string): string {
  return join(stateDir, "trials");
}

const OTHERWISE =
  "Name one and try again. Or start a run: an agent then reads the README and the CI files, and proposes commands for you to confirm.";
const NO_COMMAND = `No test command could be proposed. ${OTHERWISE}`;
const NO_TESTS = `That command found no tests, so another is needed. ${OTHERWISE}`;

function problemWith({ command, hint, tests }: Finished): string {
  const isKnowable = tests !== undefined && tests.failed > 0 && !tests.stoppedEarly;
  const known =
    "A run can still start: it asks whether to accept the tests that fail now, and then allows no new failure.";
  return [`\`${command}\` did not pass.`, hint, isKnowable && known].filter(Boolean).join(" ");
}

function recorder({ steps }: Trial, logs: string, { onEvent }: TrialHost): Recorder {
  return ({ purpose, command, name }) => {
    const id = steps.length + 1;
    const logFile = join(logs, `${id}.log`);
    onEvent({ type: "started", purpose, command, name });
    return Promise.resolve({
      id,
      logFile,
      onProgress: (line) => onEvent({ type: "output", line }),
      end({ outcome, durationMs, tests, output }) {
        const tail = outcome === "passed" ? "" : output.slice(-SHOWN_OUTPUT_CHARS);
        const step = { purpose, command, name, outcome, durationMs, tests, tail, logFile };
        steps.push(step);
        onEvent({ type: "ended", ...step });
        return Promise.resolve();
      },
    });
  };
}
