import { agentMethods } from "./agents-api";
import { codingMethods } from "./coding-api";
import { collaborationMethods } from "./collaboration-api";
import { conversationMethods } from "./conversation-api";
import { daemonMethods, eventMethods } from "./daemon-api";
import { mattermostMethods } from "./mattermost-api";
import type { Method } from "./method";
import { opinionMethods } from "./opinion-api";
import { routineMethods } from "./routine-api";
import { sessionMethods } from "./session-api";
import { setupMethods } from "./setup-api";
import { upkeepMethods } from "./upkeep-api";

/** All that the daemon serves, by its heading in the reference. After a change: `npm run schema`. */
export const methodTables: Record<string, Record<string, Method>> = {
  Collaborations: collaborationMethods,
  Coding: codingMethods,
  "Second opinions": opinionMethods,
  Conversations: conversationMethods,
  "The agents' own sessions": sessionMethods,
  Routines: routineMethods,
  Agents: agentMethods,
  Mattermost: mattermostMethods,
  "The daemon": { ...daemonMethods, ...setupMethods },
  Upkeep: upkeepMethods,
  Subscriptions: eventMethods,
};
