import type { Agents } from "../../agents/agents";
import type { Collaborations } from "../../collaboration/collaborations";
import type { ConfigSource, MattermostConfig } from "../../config/schema";
import type { Conversations } from "../../conversations/conversations";
import type { Clock } from "../../host/clock";
import type { Logger } from "../../host/log";
import type { collaborationMethods } from "../../protocol/collaboration-api";
import type { MattermostStatus } from "../../protocol/mattermost-api";
import type { Handlers } from "../../protocol/method";
import type { Environment, Paths } from "../../host/paths";
import type { DiskUse } from "../../protocol/upkeep-api";
import type { Sandbox } from "../../repository/sandbox/sandbox";
import type { EventLog } from "../../store/event-log";
import type { Store } from "../../store/store";
import type { Account } from "./account";
import type { ChatCommand } from "./commands/command";
import type { People } from "./inbound/people";
import type { Talk } from "./inbound/talk";
import type { Outbox } from "./outbox";
import type { Problems } from "./problems";
import type { Follower } from "./runs/follower";
import type { Guidance } from "./runs/guidance";
import type { Client } from "./server/client";
import type { JoinedThreads } from "./threads";

/** What Mattermost needs from the rest of the daemon. */
export interface Services {
  store: Store;
  events: Pick<EventLog, "listen" | "broadcast">;
  config: ConfigSource;
  paths: Paths;
  env: Environment;
  clock: Clock;
  log: Logger;
  agents: Agents;
  conversations: Conversations;
  collaborations: Handlers<typeof collaborationMethods>;
  runs: Pick<
    Collaborations,
    "start" | "runningIds" | "idempotencyKeyOf" | "codingHandlers" | "trials"
  >;
  sandbox: Sandbox;
  diskUse: () => Promise<DiskUse>;
  /** Each says whether another area posts the news of that collaboration itself. */
  reporters: ((collaboration: string) => boolean)[];
  outbox: Outbox;
  /** The chat commands that other areas add. */
  extraCommands: ChatCommand[];
}

export interface Context extends Services {
  settings: () => MattermostConfig;
  client: Client;
  account: Account;
  threads: JoinedThreads;
  problems: Problems;
}

/** What a chat command has to work with. */
export interface CommandContext extends Context {
  people: People;
  talk: Talk;
  follower: Follower;
  guidance: Guidance;
  status: () => MattermostStatus | null;
}
