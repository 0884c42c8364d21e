// The commands that show, review and commit what a thread's agent has changed.
import { parseParams } from "../../../client/rpc";
import { traitsOf } from "../../../present/modes";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import type { CommandContext } from "../context";
import { paragraphs } from "../text/format";
import { collabOptions, startChoices } from "./collab-options";
import { DIFF_OPTIONS, showDiff } from "./collab-results";
import type { ChatCommand, ChatRequest } from "./command";
import { commitCommand } from "./commit-command";
import { followRun, requireNoRun } from "./follow-run";
import { readLeadingOptions, readOptions, unquoted } from "./options";
import {
  caveatsOf,
  changeOf,
  finishedChangeOf,
  isEmpty,
  narrowed,
  ShownChanges,
  UNCHANGED,
} from "./thread-change";

const RUN_ID = /^`?[\da-f]{4,}`?\.?$/i;

export function changeCommands(context: CommandContext): ChatCommand[] {
  const shown = new ShownChanges(context);
  return [
    {
      name: "diff",
      usage: "[RUN] [--path PATH]",
      summary: "Show what this thread's agent, or its run, has changed.",
      repeatable: true,
      run: (request) => diff(context, shown, request),
    },
    {
      name: "review",
      usage: "[OPTIONS] [FOCUS]",
      summary: "Have two agents review what this thread's agent has changed.",
      repeatable: true,
      run: (request) => review(context, request),
    },
    commitCommand(context, shown),
  ];
}

async function diff(context: CommandContext, shown: ShownChanges, request: ChatRequest) {
  const { talk, follower } = context;
  const { options, text } = readOptions(request.args, DIFF_OPTIONS);
  const id = follower.latestIn(request.place?.rootId);
  const run = id === undefined ? undefined : await context.collaborations.summary({ id });
  const thread = talk.conversation(request);
  if (RUN_ID.test(text) || (run && !thread)) return showDiff(context, request, id);

  const isCoding = run !== undefined && traitsOf(run).changesCode;
  if (isCoding && run.createdAt > (thread?.updatedAt ?? 0)) return showDiff(context, request, id);
  const existing = talk.existing(request);
  const change = await changeOf(context, existing).catch((error: unknown) => {
    if (!isCoding) throw error;
  });
  if (!change || (isCoding && isEmpty(change))) return showDiff(context, request, id);
  if (isEmpty(change)) return paragraphs(UNCHANGED, ...caveatsOf(change));
  const paths = [...(options.path ?? []), unquoted(text)].filter(Boolean);
  return shown.show(request, existing.name, await narrowed(change, paths));
}

async function review(context: CommandContext, request: ChatRequest) {
  const { talk, follower } = context;
  if (follower.followedIn(request.place?.rootId)?.requestKey === request.key) return undefined;
  requireNoRun(context, request);
  const { mode, repository, ...specs } = collabOptions(context.agents);
  const { options, text } = readLeadingOptions(request.args, specs);
  const thread = talk.existing(request);
  const change = await finishedChangeOf(context, thread);
  const { head, base, commit, leftOut } = change;
  const start = {
    ...(await startChoices(context, request, { ...options, mode: "review" }, text)),
    repository: change.source,
    idempotencyKey: request.key,
  };
  const place = await talk.join(request);
  const run = await context.runs.start({
    ...parseParams(collaborationMethods.start, start),
    change: { name: `the change of thread ${thread.name}`, head, base, commit, leftOut },
  });
  const problem = change.problem !== null && caveatsOf({ ...change, leftOut: [] })[0];
  return paragraphs(await followRun(context, run, { place, key: request.key }), problem);
}
