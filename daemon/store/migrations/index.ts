import { events } from "./001-events";
import { conversations } from "./002-conversations";
import { processes } from "./003-processes";
import { collaborations } from "./004-collaborations";
import { mattermost } from "./005-mattermost";
import { routines } from "./006-routines";
import { testing } from "./007-testing";
import { unattendedTurns } from "./008-unattended-turns";
import { depth } from "./009-depth";
import { reviews } from "./010-reviews";
import { adoption } from "./011-adoption";
import { holds } from "./012-holds";
import { turnText } from "./013-turn-text";
import { threadWork } from "./014-thread-work";
import { terminals } from "./015-terminals";
import { draftDeltas } from "./016-draft-deltas";
import { reviewMarks } from "./017-review-marks";

/** A database's schema version is how many of these it has had. Add new ones at the end. */
export const migrations: string[] = [
  events,
  conversations,
  processes,
  collaborations,
  mattermost,
  routines,
  testing,
  unattendedTurns,
  depth,
  reviews,
  adoption,
  holds,
  turnText,
  threadWork,
  terminals,
  draftDeltas,
  reviewMarks,
];
