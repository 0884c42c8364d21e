import { join } from "node:path";
import pino from "pino";
import { gitHistory } from "../../daemon/app/git-history";
import { Conversations } from "../../daemon/conversations/conversations";
import { EventLog } from "../../daemon/store/event-log";
import type { Store } from "../../daemon/store/store";

/** The service in this process, not yet started. `parts` has at least its agents and its clock. */
export function conversationsIn(folder: string, store: Store, parts: object): Conversations {
  return new Conversations({
    store,
    events: new EventLog(store),
    log: pino({ enabled: false }),
    attachmentsDir: join(folder, "in"),
    artifactsDir: join(folder, "out"),
    checkoutsDir: join(folder, "checkouts"),
    history: gitHistory,
    protectedPaths: [],
    ...parts,
  } as any);
}
