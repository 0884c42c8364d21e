import type { Trial } from "../../../daemon/protocol/coding";
import type { Detail } from "../../../daemon/protocol/collaboration";
import type { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import type { Method, ParamsOf, ResultOf } from "../../../daemon/protocol/method";
import type { Routine } from "../../../daemon/protocol/routine";
import type { Attachment } from "../drafts";
import type { Repository } from "../repositories";

export type RunRequest = ParamsOf<typeof collaborationMethods.start>;

/** What the daemon and the window have, read when the composer comes into sight. */
export interface Surroundings {
  agents: string[];
  repositories: Repository[];
  threads: { name: string; title: string }[];
  routineNames: string[];
  hasChat: boolean;
  workspace: string | undefined;
  searchPath: string | undefined;
  timeZone: string;
  /** The run that is followed up. */
  earlier?: Detail;
  /** The routine that is edited. */
  edited?: Routine;
}

/** Neither a result nor an error, while the daemon has not answered. */
export interface Answer<Result> {
  result?: Result;
  error?: unknown;
  /** It is to the question before, and stands in so that the page does not flicker. */
  isStale?: boolean;
}

export interface TrialOrder {
  repository: string;
  base?: string;
  testCommand?: string;
  setupCommand?: string;
}

export type TrialState =
  { progress: string } | { error: string } | { trial: Trial; at: number; isSaved?: boolean };

/** All that a form depends on besides its values, so that building one is a pure function. */
export interface Facts extends Surroundings {
  isRoutine: boolean;
  text: string;
  attachments: Attachment[];
  now: number;
  isFolder(path: string): boolean;
  /** What the daemon has said to a question that changes nothing. */
  ask<M extends Method>(method: M, params: ParamsOf<M>): Answer<ResultOf<M>>;
  trialOf(order: TrialOrder): TrialState | undefined;
}
