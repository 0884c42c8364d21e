// The parts of !collab that start nothing: listing runs, and adopting a change.
import { didYouMean } from "../../../config/suggest";
import { NEW_BRANCH_OPTIONS } from "../../../present/options/table";
import { codingMethods } from "../../../protocol/coding-api";
import { adoptionInWords, adoptionWarnings } from "../../../present/coding-wording";
import { statusSchema, type Summary } from "../../../protocol/collaboration";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import { BridgeError, invalidInput } from "../../../protocol/errors";
import { excerpt } from "../../../present/plain-text";
import { parseParams } from "../../../client/rpc";
import { dateAndTime, statusName } from "../../../present/wording";
import type { Context } from "../context";
import { oneLine, runName, warning } from "../runs/wording";
import { code, paragraphs, quoted } from "../text/format";
import { requireAllowedRun } from "./collab-options";
import type { ChatRequest } from "./command";
import { paramsIn, readOptions, specsOf } from "./options";
import { allowedRepository } from "./repository";

const SHOWN_RUNS = 10;
const AS_A_GOAL = 'To start a run whose goal begins with that word, use `!collab --goal "TEXT"`.';

export async function listRuns(context: Context, request: ChatRequest): Promise<string> {
  const { options, text } = readOptions(request.args, { status: statuses, repository: String });
  const repository =
    options.repository &&
    (await allowedRepository(context, request.agent ?? "", options.repository));
  const filters = { text: text || undefined, status: options.status, repository };
  const { collaborations, nextCursor } = await context.collaborations.list(
    parseParams(collaborationMethods.list, { ...filters, limit: SHOWN_RUNS }),
  );
  if (collaborations.length === 0) return paragraphs("No run was found.", text && AS_A_GOAL);
  return paragraphs(
    ...collaborations.map(listEntry),
    nextCursor && "There are older ones. Narrow it with words, `--status` or `--repository`.",
  );
}

/** Only ever as a new branch, since whoever is away cannot see the checkout. */
export async function adoptRun(
  context: Context,
  request: ChatRequest,
  completedHere: string | undefined,
): Promise<string> {
  const { options, text } = readOptions(request.args, specsOf(NEW_BRANCH_OPTIONS));
  const written = text.replace(/^`?([^`.]*)`?\.?$/, "$1") || completedHere;
  if (written === undefined || !/^[\da-f]+$/i.test(written)) {
    const advice = "Send `!collab adopt` in the thread of a completed run, or `!collab adopt ID`.";
    throw invalidInput(`${advice} ${AS_A_GOAL}`);
  }
  const run = await requireAllowedRun(context, request.agent ?? "", written);
  if (run.status !== "completed") {
    const reason = `Collaboration ${run.id} is ${run.status}, and chat adopts only an approved change.`;
    throw new BridgeError("conflict", reason);
  }
  await request.commit();
  const adoption = await context.runs.codingHandlers.adopt(
    parseParams(codingMethods.adopt, {
      id: run.id,
      as: "commit",
      ...paramsIn(NEW_BRANCH_OPTIONS, options),
    }),
  );
  return paragraphs(
    `${adoptionInWords({ ...adoption, branch: code(adoption.branch ?? "") })}. Your checkout is untouched.`,
    adoption.tested && oneLine(adoption.tested),
    ...adoptionWarnings(adoption).map(warning),
  );
}

function listEntry(run: Summary): string {
  const facts = [runName(run), statusName(run), dateAndTime(run.createdAt), code(run.id)];
  return `${facts.join(" · ")}\n${quoted(excerpt(run.goal, 120))}`;
}

function statuses(written: string): string[] {
  const names = written.toLowerCase().split(",");
  const unknown = names.find((name) => !statusSchema.safeParse(name).success);
  if (unknown === undefined) return names;
  throw new Error(didYouMean(unknown, statusSchema.options));
}
