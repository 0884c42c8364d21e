import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { budgetSchema, type Mode, modeSchema } from "../../../protocol/collaboration";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import type { ParamsOf } from "../../../protocol/method";
import type { Severity } from "../../../protocol/review";
import { addCommand, ID_HELP, type JsonOption, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { failOnOption } from "../fail-on";
import { durationMs, repeated, userText, wholeNumber } from "../parsers";
import { headingLines } from "../render/collaboration";
import { nextStepLines } from "../render/next-step";
import { watch } from "../watch/watch";

export interface NewOptions extends JsonOption {
  goal?: string;
  mode?: Mode;
  from?: string;
  finding?: string[];
  uncommitted?: boolean;
  web?: boolean;
  failOn?: Severity;
  initiator?: string;
  initiatorModel?: string;
  initiatorEffort?: string;
  peer?: string;
  peerModel?: string;
  peerEffort?: string;
  source?: string[];
  evidence: boolean;
  repository?: string;
  base?: string;
  testCommand?: string;
  setupCommand?: string;
  maxTurns?: number;
  maxRounds?: number;
  maxTokens?: number;
  timeout?: number;
  idempotencyKey?: string;
  watch?: boolean;
}

export function addRunCommands(program: Command): void {
  const { turns, rounds, tokens } = budgetSchema.shape;
  addCommand(program, "new", "Give two agents a goal. The run goes on in the daemon.", [
    'new --goal "Compare SQLite and Postgres for our job queue" --watch',
    'new --goal "Find the weak points of this plan" --source plan.md --initiator claude --peer codex',
    'new --goal "Draft an on-call policy" --no-evidence --max-turns 20 --timeout 30m',
    'new --mode collaborative_coding --repository . --goal "Fix the rounding of totals" --watch',
    "new --mode review --fail-on high",
    'new --from 3f2a --goal "Also rename that flag" --watch',
  ])
    .option("--goal <text>", "what the two agents are to produce; optional for a review")
    .addOption(
      new Option("--mode <mode>", "what kind of result (default: report)").choices(
        modeSchema.options,
      ),
    )
    .option("--from <id>", "follow up a completed run; from a review, fix its findings")
    .option("--finding <id>", "with --from a review: fix only these, such as P1,P3", repeated)
    .option("--source <file>", "a file for the agents to read (repeatable)", repeated)
    .option("--no-evidence", "do not require citations that the other agent has checked")
    .option("--web", "allow web research although there is a repository")
    .option("--no-web", "allow no web research")
    .option("--watch", "follow the run, and exit 0 only if it completes")
    .option("--idempotency-key <key>", "repeating the command with this key starts only one run")
    .optionsGroup("With a repository:")
    .option(
      "--repository <dir>",
      "the Git checkout to change, review or report on (default for a review: here)",
    )
    .option(
      "--base <ref>",
      "the commit to start from or to read; for a review, where the branch starts",
    )
    .option(
      "--uncommitted",
      "review uncommitted changes (default: if there are any, and no --base)",
    )
    .option("--no-uncommitted", "review only what is committed")
    .addOption(failOnOption().implies({ watch: true }))
    .option(
      "--test-command <command>",
      "runs the tests (default: from the config, else from the manifest)",
    )
    .option("--setup-command <command>", 'installs dependencies, with the network; "" for none')
    .optionsGroup("Seats:")
    .option("--initiator <agent>", "the agent that goes first")
    .option("--initiator-model <model>", "its model, instead of the one it is set up with")
    .option("--initiator-effort <effort>", "its reasoning effort")
    .option("--peer <agent>", "the other agent, which may be a second session of the same one")
    .option("--peer-model <model>", "its model, instead of the one it is set up with")
    .option("--peer-effort <effort>", "its reasoning effort")
    .optionsGroup("Budget:")
    .option("--max-turns <n>", "turns of both agents", wholeNumber(turns))
    .option("--max-rounds <n>", "review rounds", wholeNumber(rounds))
    .option("--max-tokens <n>", "uncached input and output of both agents", wholeNumber(tokens))
    .option("--timeout <duration>", "working time, such as 30m or 1h30m", durationMs)
    .action(startCollaboration);

  addCommand(
    program,
    "watch",
    "Follow a run from its start. It exits 0 only if the run completes. Ctrl-C leaves the run going. With --json, each line is an event, and the last is the run.",
    ["watch 3f2a"],
  )
    .argument("<id>", ID_HELP)
    .action(async (id: string, options: JsonOption) => {
      const output = outputFor(options);
      const run = await callDaemon(collaborationMethods.summary, { id });
      output.report(await watch(run, output, { jsonEvents: true }), []);
    });
}

async function startCollaboration(options: NewOptions, command: Command): Promise<void> {
  const output = outputFor(options);
  if (options.failOn && options.mode !== "review") {
    command.error("--fail-on is for a review. Add --mode review.");
  }
  if (options.goal === undefined && options.from === undefined && options.mode !== "review") {
    command.error("Say what the agents are to produce, with --goal TEXT.");
  }
  const run = await callDaemon(collaborationMethods.start, startRequest(options));
  if (options.watch) output.report(await watch(run, output, { failOn: options.failOn }), []);
  else output.report(run, [...headingLines(run), `Folder: ${run.dir}`, ...nextStepLines(run)]);
}

export function startRequest(options: NewOptions): ParamsOf<typeof collaborationMethods.start> {
  const repository = options.repository ?? (options.mode === "review" ? "." : undefined);
  return {
    goal: options.goal === undefined ? undefined : userText("goal", options.goal),
    mode: options.mode,
    from: options.from,
    findings: options.finding?.flatMap((ids) => ids.split(",")),
    uncommitted: options.uncommitted,
    web: options.web,
    initiator: {
      agent: options.initiator,
      model: options.initiatorModel,
      effort: options.initiatorEffort,
    },
    peer: { agent: options.peer, model: options.peerModel, effort: options.peerEffort },
    sources: options.source?.map((file) => resolve(file)),
    requireEvidence: options.evidence,
    repository: repository === undefined ? undefined : resolve(repository),
    base: options.base,
    testCommand: options.testCommand,
    setupCommand: options.setupCommand,
    budget: {
      turns: options.maxTurns,
      rounds: options.maxRounds,
      tokens: options.maxTokens,
      timeMs: options.timeout,
    },
    workspace: process.cwd(),
    idempotencyKey: options.idempotencyKey,
  };
}
