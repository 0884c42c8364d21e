import { events } from "./001-events";
import { conversations } from "./002-conversations";
import { processes } from "./003-processes";
import { collaborations } from "./004-collaborations";
import { mattermost } from "./005-mattermost";
import { routines } from "./006-routines";

/** A database's schema version is how many of these it has had. Add new ones at the end. */
export const migrations: string[] = [
  events,
  conversations,
  processes,
  collaborations,
  mattermost,
  routines,
];
