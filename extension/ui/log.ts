import type * as vscode from "vscode";
import { plainText } from "../../daemon/present/plain-text";

export type Log = Record<"info" | "warn" | "error", (message: string) => void>;

/** A message may quote an agent, so none reaches the channel with its controls. */
export function plainLog(channel: vscode.LogOutputChannel): Log {
  return {
    info: (message) => channel.info(plainText(message)),
    warn: (message) => channel.warn(plainText(message)),
    error: (message) => channel.error(plainText(message)),
  };
}
