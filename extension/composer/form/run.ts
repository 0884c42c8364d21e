// Asks for a pair's work: a new run, a follow-up, or that of a routine.
import { errorCodeOf } from "../../../daemon/host/errors";
import { traitsOf } from "../../../daemon/present/modes";
import { stands, standingOf } from "../../../daemon/present/review-wording";
import { counted } from "../../../daemon/present/wording";
import type { Detail } from "../../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { pathsIn } from "../drafts";
import type { Facts, RunRequest } from "./facts";
import { commandFix, type Form } from "./form";
import type { Kind } from "./kinds";
import { askBudget, askDepth, askPair } from "./pair";
import { askRepository } from "./place";
import { askCommands } from "./project-commands";
import { CHECK_AGAIN, FROM_LAST_COMMIT, noticeOf } from "./remedies";
import { askReviewScope } from "./review-scope";

export function askRun(form: Form, facts: Facts, kind: Kind) {
  const { earlier } = facts;
  const { changesCode, isReview } = traitsOf(kind);
  const subject = earlier ? askFollowUp(form, facts, earlier) : askSubject(form, facts, kind);
  const subjectGroup = form.groups.at(-1);
  // Enter confirms them, so they come before what may be out of sight.
  const commands = changesCode ? askCommands(form, facts, subject) : undefined;
  const pair = askPair(form, facts);
  const depth = askDepth(form, facts, kind);

  const request: RunRequest = { mode: kind.mode, ...subject, ...pair, depth, ...commands?.given };
  const checked = form.isBlocked ? undefined : check(form, facts, kind, request);
  const remark = (text: string, fixes = [FROM_LAST_COMMIT]) =>
    subjectGroup?.notices.push({ text, tone: "plain", fixes });
  // What a routine finds is not what is there now.
  if (checked && !earlier && !facts.isRoutine) {
    if (isReview) remark(`${counted(checked.changedFiles, "file")} to review.`, []);
    else if (checked.hasUncommitted) remark("The agents get your uncommitted changes too.");
  }
  return {
    request: { ...request, budget: askBudget(form, checked?.budget) },
    trial: commands?.trial,
  };
}

function askSubject(form: Form, facts: Facts, kind: Kind): RunRequest {
  form.begin(kind.needsRepository ? "Where" : "Sources");
  if (!kind.needsRepository) {
    // Nobody watches a routine, so its files and the web go together only if the user says so.
    const hasWeb = !facts.isRoutine || facts.attachments.length === 0;
    return { web: askWeb(form, hasWeb) };
  }
  const repository = askRepository(form, facts);
  if (repository === undefined && facts.repositories.every(({ isGit }) => !isGit)) return {};
  if (traitsOf(kind).isReview)
    return { repository, web: askWeb(form, false), ...askReviewScope(form) };
  const base = form.text("base", "Base", { placeholder: "Your files as they are" });
  return { repository, base, web: askWeb(form, false) };
}

/** Nothing, unless the user has said. It is never remembered, since code could leave with it. */
export function askWeb(form: Form, usual: boolean): boolean | undefined {
  const label = usual ? "Use the web" : "Use the web, although code could leave in a search";
  const hasWeb = form.toggle("web", label, usual, { startsLine: true });
  return form.isGiven("web") ? hasWeb : undefined;
}

function askFollowUp(form: Form, facts: Facts, earlier: Detail): RunRequest {
  const { id: from, findings, scripted, agents } = earlier;
  if (scripted && !facts.agents.includes(agents.initiator)) {
    form.block("The demo is scripted, so it cannot be followed up. Give real agents a task.", [
      commandFix("New Collaboration", "newCollaboration"),
    ]);
  }
  if (!traitsOf(earlier).isReview || findings.length === 0) return { from };

  form.begin("Findings");
  const chosen = findings.filter((finding) => {
    const { id, title, severity, file, line } = finding;
    const note = `${severity}, ${standingOf(finding)} · ${file}:${line}`;
    const details = { note, startsLine: true };
    return form.toggle(`finding/${id}`, `${id}: ${title}`, stands(finding), details);
  });
  // Given none, the daemon would take all that stand.
  if (chosen.length === 0 && findings.some(stands)) form.block("Tick at least one finding.", []);
  return { from, findings: chosen.length > 0 ? chosen.map(({ id }) => id) : undefined };
}

/** It leaves out what cannot be refused, so that typing there asks the daemon nothing. */
function check(form: Form, facts: Facts, kind: Kind, request: RunRequest) {
  const { isReview } = traitsOf(kind);
  const { initiator, peer, testCommand, findings, ...rest } = request;
  // A check would fetch it, for each digit.
  if (request.prNumber !== undefined) return undefined;
  const { result, error } = facts.ask(collaborationMethods.check, {
    ...rest,
    goal: isReview ? undefined : "The task.",
    initiator: { agent: initiator?.agent },
    peer: { agent: peer?.agent },
    // A review with a task of its own is never one that has been done.
    fresh: isReview && facts.text.trim() !== "" ? true : request.fresh,
    sources: pathsIn(facts.attachments),
    searchPath: facts.searchPath,
  });
  const isLater = facts.isRoutine && errorCodeOf(error) === "nothing_to_review";
  if (error !== undefined && !isLater) {
    const notice = noticeOf(error, request);
    form.notices.push({ ...notice, fixes: [...notice.fixes, CHECK_AGAIN] });
  }
  return result;
}
