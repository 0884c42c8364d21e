// The parts of !collab that start nothing: listing runs, and showing and adopting a change.
import { didYouMean } from "../../../config/suggest";
import { NEW_BRANCH_OPTIONS } from "../../../present/options/table";
import type { Adoption } from "../../../protocol/coding";
import { codingMethods } from "../../../protocol/coding-api";
import { adoptionFacts, adoptionInWords, adoptionWarnings } from "../../../present/coding-wording";
import { statusSchema, type Summary } from "../../../protocol/collaboration";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import { BridgeError, invalidInput } from "../../../protocol/errors";
import { excerpt } from "../../../present/plain-text";
import { parseParams } from "../../../client/rpc";
import { dateAndTime, statusName } from "../../../present/wording";
import type { Context } from "../context";
import { replyWithDiff } from "../outbound/diff-post";
import { oneLine, runName, warning } from "../runs/wording";
import { code, paragraphs, quoted } from "../text/format";
import { requireAllowedRun } from "./collab-options";
import type { ChatRequest } from "./command";
import { paramsIn, readOptions, specsOf } from "./options";
import { allowedRepository } from "./repository";

const SHOWN_RUNS = 10;
const AS_A_GOAL = 'To start a run whose goal begins with that word, use `!collab --goal "TEXT"`.';

export const DIFF_OPTIONS = { path: (path: string) => [path] };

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

export async function showDiff(
  context: Context,
  request: ChatRequest,
  runHere: string | undefined,
): Promise<string | undefined> {
  const { options, text } = readOptions(request.args, DIFF_OPTIONS);
  const run = await requireAllowedRun(context, request.agent ?? "", idIn(text, runHere, "diff"));
  const found = await context.runs.codingHandlers.diff(
    parseParams(codingMethods.diff, { id: run.id, paths: options.path }),
  );
  if (found.diff === "") return "No file differs from the base there.";
  const heading = `The change of ${code(run.id)}, which is ${statusName(run)}:`;
  return replyWithDiff(context, request, heading, found.diff);
}

function idIn(text: string, runHere: string | undefined, verb: string): string {
  const written = text.replace(/^`?([^`.]*)`?\.?$/, "$1") || runHere;
  if (written !== undefined && /^[\da-f]+$/i.test(written)) return written;
  const advice = `Send \`!collab ${verb}\` in the thread of a completed run, or \`!collab ${verb} ID\`.`;
  throw invalidInput(`${advice} ${AS_A_GOAL}`);
}

/** Only ever as a new branch, since whoever is away cannot see the checkout. */
export async function adoptRun(
  context: Context,
  request: ChatRequest,
  completedHere: string | undefined,
): Promise<string> {
  const { options, text } = readOptions(request.args, specsOf(NEW_BRANCH_OPTIONS));
  const written = idIn(text, completedHere, "adopt");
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
  return adoptionText(adoption);
}

export function adoptionText(adoption: Adoption): string {
  const untouched = adoption.as === "commit" ? " Your checkout is untouched." : "";
  return paragraphs(
    `${adoptionInWords({ ...adoption, branch: code(adoption.branch ?? "") })}.${untouched}`,
    ...adoptionFacts(adoption).map(oneLine),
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
