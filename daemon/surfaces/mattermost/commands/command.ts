import type { ChannelNames } from "../server/wire";
import type { Place } from "../threads";

/** A post or a slash command, from someone who is allowed. */
export interface ChatRequest {
  /** The same each time that this request is acted on: use it as an idempotency key. */
  key: string;
  /** What follows the command's name. */
  args: string;
  /** Server time. */
  sentAt: number;
  /** Its id is a destination for the outbox. */
  channel: ChannelNames;
  /** The agent that this channel is routed to. */
  agent: string | undefined;
  /** Undefined for a slash command outside a thread. */
  place: Place | undefined;
  isReply: boolean;
  /** It was typed in the main box of a direct message. */
  isInMainBox?: boolean;
  hasFiles: boolean;
  /** Its thread. For a slash command outside one, this posts a root. */
  openThread(): Promise<Place>;
  /** The paths last only as long as `use`. */
  withFiles<Result>(use: (paths: string[]) => Promise<Result>): Promise<Result>;
  /** After this a crash is reported to the user, and the request is not acted on again. */
  commit(): Promise<void>;
}

/** Works as `!name ARGS` in a post, and as `/bridge name ARGS`. */
export interface ChatCommand {
  name: string;
  /** Its arguments, as `!help` shows them. */
  usage: string;
  summary: string;
  /** Safe to run again after a crash. Any other command is committed before it runs. */
  repeatable?: boolean;
  /** It deals with a post's attachments. For any other, the sender is told that they were left. */
  takesFiles?: boolean;
  /** It has asked something, and holds in memory what the reply will need. */
  awaitsReply?(): boolean;
  /** Resolves to the reply, in Markdown. A BridgeError's message becomes the reply too. */
  run(request: ChatRequest): Promise<string | undefined> | string | undefined;
}
