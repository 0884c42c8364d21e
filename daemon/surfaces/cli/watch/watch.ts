import { setTimeout as delay } from "node:timers/promises";
import type { DaemonClient } from "../../../client/client";
import { lockHolder } from "../../../client/daemon-lock";
import { acrossRestarts } from "../../../client/following";
import { type Paths, resolvePaths } from "../../../host/paths";
import { wasStoppedDeliberately } from "../../../host/state-folder";
import { traitsOf } from "../../../present/modes";
import { resultFileOf } from "../../../present/run";
import { spending } from "../../../present/wording";
import type { Detail, Summary } from "../../../protocol/collaboration";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import { BridgeError } from "../../../protocol/errors";
import type { Severity } from "../../../protocol/review";
import { EXIT } from "../command";
import { callDaemon } from "../daemon";
import { reviewExitCode } from "../fail-on";
import type { Output } from "../output";
import { headingLines } from "../render/collaboration";
import { findingLines } from "../render/findings";
import { nextStepLines, noteLines } from "../render/next-step";
import { Follower } from "./follower";
import { Transcript } from "./transcript";

/** Long enough for `stop && start`; short enough that a script does not hang on a stop. */
const START_AGAIN_GRACE_MS = 10_000;
const POLL_MS = 100;

interface WatchOptions {
  jsonEvents?: boolean;
  /** For a hook or CI, where nobody is there to answer or resume a run that is held up. */
  isUnattended?: boolean;
  failOn?: Severity;
}

/** Prints a run until it ends or the user leaves, sets the exit code, and gives its last state. */
export async function watch(
  run: Summary,
  output: Output,
  { jsonEvents = false, isUnattended = false, failOn }: WatchOptions = {},
): Promise<Summary & Partial<Pick<Detail, "findings" | "snapshot">>> {
  process.exitCode = EXIT.failure;
  const leaving = new AbortController();
  const leave = () => leaving.abort();
  process.once("SIGINT", leave);

  output.print([...headingLines(run), ...(resultFileOf(run) ? [] : noteLines(run))]);
  const transcript = new Transcript(run, output, jsonEvents);
  const follower = new Follower(run, transcript, output, { waitsForUser: !isUnattended });
  try {
    await followAcrossRestarts(follower, output, leaving.signal);
  } catch (error) {
    if (!leaving.signal.aborted) throw error;
    process.exitCode = EXIT.interrupted;
    output.print([
      "",
      "Detached. That does not stop the run.",
      `Follow it again: agent-bridge watch ${run.id}`,
      `End it for good: agent-bridge cancel ${run.id}`,
    ]);
    return follower.run;
  } finally {
    process.off("SIGINT", leave);
  }

  const ended = follower.run;
  const spent = ["", `Spent ${spending(ended)}.`];
  if (ended.status !== "completed" || !traitsOf(ended).isReview) {
    if (ended.status === "completed") process.exitCode = EXIT.ok;
    output.print([...spent, ...nextStepLines(ended)]);
    return ended;
  }
  const review = await callDaemon(collaborationMethods.get, { id: ended.id });
  process.exitCode = reviewExitCode(review, failOn);
  output.print([...spent, ...nextStepLines(review), "", ...findingLines(review)]);
  return { ...ended, snapshot: review.snapshot, findings: review.findings };
}

function followAcrossRestarts(follower: Follower, output: Output, signal: AbortSignal) {
  const paths = resolvePaths();
  const follow = (daemon: DaemonClient) => {
    const close = () => daemon.close();
    signal.throwIfAborted();
    signal.addEventListener("abort", close);
    return follower
      .follow(daemon, signal)
      .finally(() => signal.removeEventListener("abort", close));
  };
  return acrossRestarts(paths, follow, async (wasStopped) => {
    signal.throwIfAborted();
    if (wasStopped) {
      output.warn(["The daemon was stopped. Waiting a moment in case it is started again."]);
      await waitForStart(paths, follower.run, signal);
    } else {
      output.warn(["The daemon has ended. Starting it again."]);
    }
  });
}

async function waitForStart(paths: Paths, run: Summary, signal: AbortSignal): Promise<void> {
  const grace = AbortSignal.timeout(START_AGAIN_GRACE_MS);
  while (wasStoppedDeliberately(paths)) {
    if (grace.aborted && !lockHolder(paths)) {
      throw new BridgeError(
        "daemon_unavailable",
        `The daemon was stopped, and the run with it. To go on: agent-bridge start && agent-bridge watch ${run.id}`,
      );
    }
    await delay(POLL_MS, undefined, { signal });
  }
}
