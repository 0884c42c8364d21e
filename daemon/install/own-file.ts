import { lstatSync, readFileSync } from "node:fs";
import { errnoOf } from "../host/errors";
import { sha256 } from "../host/sha256";

// A file that we write ends with a checksum of itself. So a user's own file of that name is told
// from ours, and so is one of ours that they have edited.

const SEAL = "Written by agent-bridge install, which leaves it alone once it is edited:";
const SEALED = new RegExp(`^([^]*\\n)(?:#|<!--) ${SEAL} (\\w+)(?: -->)?\\n$`);

export function sealScript(text: string): string {
  return `${text}# ${SEAL} ${checksum(text)}\n`;
}

export function sealMarkup(text: string): string {
  return `${text}<!-- ${SEAL} ${checksum(text)} -->\n`;
}

export type Ownership = "absent" | "ours" | "theirs";

export function ownershipOf(path: string): Ownership {
  const stats = lstatIfPresent(path);
  if (!stats) return "absent";
  if (!stats.isFile()) return "theirs";
  const [, text = "", sum] = SEALED.exec(readFileSync(path, "utf8")) ?? [];
  return sum === checksum(text) ? "ours" : "theirs";
}

export function lstatIfPresent(path: string) {
  try {
    return lstatSync(path);
  } catch (error) {
    const code = errnoOf(error);
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw error;
  }
}

function checksum(text: string): string {
  return sha256(text).slice(0, 16);
}
