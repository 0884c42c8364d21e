import { randomInt } from "node:crypto";

const ALPHABET = "ybndrfg8ejkmcpqxot1uwisza345h769";

export function newId(): string {
  return Array.from({ length: 26 }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
}

export interface User {
  id: string;
  username: string;
  is_bot?: true;
  token: string;
  /** A team admin, who may manage slash commands. */
  admin?: boolean;
  revoked?: boolean;
}

export interface Channel {
  id: string;
  type: "O" | "P" | "D" | "G";
  name: string;
  display_name: string;
  team_id: string;
  last_post_at: number;
  delete_at: number;
  members: string[];
}

export interface Post {
  id: string;
  channel_id: string;
  root_id: string;
  user_id: string;
  create_at: number;
  edit_at: number;
  delete_at: number;
  type: string;
  message: string;
  props: Record<string, any>;
  file_ids: string[];
  remote_id?: string;
}

export interface StoredFile {
  id: string;
  name: string;
  bytes: Buffer;
  user_id: string;
  channel_id: string;
  post_id?: string;
}

export interface Reaction {
  user_id: string;
  post_id: string;
  emoji_name: string;
}

export interface Settings {
  maxPostSize: number;
  maxFileSize: number;
  attachments: boolean;
  /** Seconds, or -1 for none. */
  editTimeLimit: number;
  /** How long a `pending_post_id` is remembered. */
  deduplicationMs: number;
  /** False plays a server from before `unsafe_links`. */
  honoursUnsafeLinks: boolean;
  /** Such as "/chat". */
  subpath: string;
}

export const DEFAULT_SETTINGS: Settings = {
  maxPostSize: 16_383,
  maxFileSize: 100 * 2 ** 20,
  attachments: true,
  editTimeLimit: -1,
  deduplicationMs: 30_000,
  honoursUnsafeLinks: true,
  subpath: "",
};

export class AppError extends Error {
  constructor(
    readonly status: number,
    readonly id: string,
  ) {
    super(id);
  }
}

export const forbidden = () => new AppError(403, "api.context.permissions.app_error");
export const invalid = () => new AppError(400, "api.context.invalid_body_param.app_error");
