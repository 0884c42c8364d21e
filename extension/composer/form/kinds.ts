import { traitsOf } from "../../../daemon/present/modes";
import type { Mode } from "../../../daemon/protocol/collaboration";
import type { Option } from "../messages";

export interface Kind extends Option {
  /** None for one agent. */
  mode?: Mode;
  needsRepository: boolean;
  note: string;
  placeholder: string;
}

export const CODE: Kind = {
  value: "code",
  label: "Code change",
  mode: "collaborative_coding",
  needsRepository: true,
  note: "Two agents change the code in worktrees of their own, until its tests pass and both approve.",
  placeholder: "What should the two agents change?",
};
export const REVIEW: Kind = {
  value: "review",
  label: "Review",
  mode: "review",
  needsRepository: true,
  note: "Two agents review your changes, a branch or a pull request, and agree on a list of problems.",
  placeholder: "What should they look for? Leave this empty for any fault.",
};
const REPOSITORY_REPORT: Kind = {
  value: "repositoryReport",
  label: "Repository report",
  mode: "report",
  needsRepository: true,
  note: "Two agents read the repository, and write one report that cites its files.",
  placeholder: "What should the two agents find out about this code?",
};
export const REPORT: Kind = {
  value: "report",
  label: "Report",
  mode: "report",
  needsRepository: false,
  note: "Two agents research a question and write one report, with sources that the other has checked.",
  placeholder: "What should the two agents research and write a report on?",
};
export const ONE_AGENT: Kind = {
  value: "oneAgent",
  label: "One agent",
  needsRepository: false,
  note: "One agent answers, and no other checks it.",
  placeholder: "What do you want to ask?",
};

export const KINDS = [CODE, REVIEW, REPOSITORY_REPORT, REPORT, ONE_AGENT] as const;

export function kindOf(run: { mode?: Mode; repository?: string | null }): Kind {
  const { changesCode, isReview } = traitsOf(run);
  if (changesCode) return CODE;
  if (isReview) return REVIEW;
  return run.repository ? REPOSITORY_REPORT : REPORT;
}
