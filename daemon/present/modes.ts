import { DEFAULT_MODE, type Mode } from "../protocol/collaboration";

/** What surfaces need to know about a mode, so that they never ask which one it is. */
interface Traits {
  name: string;
  /** It has worktrees and commands, and its result is a change to adopt. */
  changesCode: boolean;
  /** It looks at a change that exists, so it needs no goal. Its result is a list of findings. */
  isReview: boolean;
}

const TRAITS: Record<Mode, Traits> = {
  report: { name: "Report", changesCode: false, isReview: false },
  collaborative_coding: { name: "Code change", changesCode: true, isReview: false },
  review: { name: "Review", changesCode: false, isReview: true },
};

export function traitsOf({ mode = DEFAULT_MODE }: { mode?: Mode }): Traits {
  return TRAITS[mode];
}
