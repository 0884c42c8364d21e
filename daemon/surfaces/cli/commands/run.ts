import { resolve } from "node:path";
import type { Command } from "commander";
import { traitsOf } from "../../../present/modes";
import { userText } from "../../../present/options/parsers";
import {
  BUDGET_OPTIONS,
  FOLLOW_UP_OPTIONS,
  REPOSITORY_OPTIONS,
  SEAT_OPTIONS,
  SOURCE_OPTIONS,
  START_OPTIONS,
  TASK_OPTIONS,
  TIMEOUT,
  WEB_OPTIONS,
} from "../../../present/options/table";
import type { Mode } from "../../../protocol/collaboration";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import type { ParamsOf } from "../../../protocol/method";
import { addCommand, addForRun, type JsonOption, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { failOnOption, sarifOption } from "../fail-on";
import { asInHook } from "../git-hook";
import { goalFileOption, goalOf, type GoalOptions } from "../text-input";
import { addOptions, givenParams, terminalPath } from "../options";
import { headingLines } from "../render/collaboration";
import { nextStepLines } from "../render/next-step";
import { ALREADY_REVIEWED, reviewAndWait, type ReviewOptions } from "../review";
import { watch } from "../watch/watch";

export interface NewOptions extends JsonOption, GoalOptions, ReviewOptions {
  mode?: Mode;
  from?: string;
  source?: string[];
  repository?: string;
  idempotencyKey?: string;
  watch?: boolean;
}

export function addRunCommands(program: Command): void {
  const start = addCommand(
    program,
    "new",
    "Give two agents a goal. They work in the background, so you can close the terminal.",
    [
      'new --goal "Compare SQLite and Postgres for our job queue" --watch',
      'new --goal "Find the weak points of this plan" --source plan.md --initiator claude --peer codex',
      "new --goal-file task.md --source spec.pdf --source screenshot.png --source notes/",
      'new --goal "Draft an on-call policy" --no-evidence --max-turns 20 --timeout 30m',
      'new --mode collaborative_coding --repository . --goal "Fix the rounding of totals" --watch',
      "new --mode review --fail-on high",
      'new --from 3f2a --goal "Also rename that flag" --watch',
      "new --from 3f2a --update --watch",
    ],
  );
  addOptions(start, [...TASK_OPTIONS, ...FOLLOW_UP_OPTIONS, ...SOURCE_OPTIONS, ...WEB_OPTIONS])
    .addOption(goalFileOption())
    .option("--watch", "follow the run, and exit 0 only if it completes")
    .option(
      "--idempotency-key <key>",
      "any text; repeating the command with the same key starts no second run",
    );
  addOptions(start, REPOSITORY_OPTIONS, "With a repository:");
  start.addOption(failOnOption()).addOption(sarifOption());
  addOptions(start, SEAT_OPTIONS, "The two agents:");
  addOptions(start, [...BUDGET_OPTIONS, TIMEOUT], "Budget:").action(startCollaboration);

  addForRun(
    program,
    "watch",
    "Follow a run from its start. It exits 0 only if the run completes. Ctrl-C stops the output, but not the run. With --json, each line is an event, and the last is the run.",
    ["watch 3f2a"],
  ).action(async (id: string, options: JsonOption) => {
    const output = outputFor(options);
    const run = await callDaemon(collaborationMethods.summary, { id });
    output.report(await watch(run, output, { jsonEvents: true }), []);
  });
}

async function startCollaboration(given: NewOptions, command: Command): Promise<void> {
  const options = { ...given, goal: await goalOf(given) };
  const output = outputFor(options);
  const { isReview } = traitsOf(options);
  const waitsForReview = (options.failOn ?? options.sarif) !== undefined;
  if (waitsForReview && !isReview) {
    command.error(
      `${options.failOn ? "--fail-on" : "--sarif"} is for a review. Add --mode review.`,
    );
  }
  if (options.goal === undefined && options.from === undefined && !isReview) {
    command.error("Say what the agents are to produce, with --goal TEXT or --goal-file FILE.");
  }
  if (waitsForReview) return reviewAndWait(await asInHook(startRequest(options)), options, output);
  const run = await callDaemon(collaborationMethods.start, {
    ...startRequest(options),
    searchPath: terminalPath(),
  });
  if (isReview && run.status === "completed") output.print([ALREADY_REVIEWED]);
  if (options.watch) output.report(await watch(run, output), []);
  else output.report(run, [...headingLines(run), `Folder: ${run.dir}`, ...nextStepLines(run)]);
}

export function startRequest(options: NewOptions): ParamsOf<typeof collaborationMethods.start> {
  const repository = options.repository ?? (traitsOf(options).isReview ? "." : undefined);
  return {
    ...givenParams(START_OPTIONS, options),
    sources: options.source?.map((file) => resolve(file)),
    goal: options.goal === undefined ? undefined : userText("goal", options.goal),
    repository: repository === undefined ? undefined : resolve(repository),
    workspace: process.cwd(),
    idempotencyKey: options.idempotencyKey,
  };
}
