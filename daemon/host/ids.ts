import { randomBytes } from "node:crypto";

/** Short enough to type, and long enough not to repeat. */
export function newId(): string {
  return randomBytes(6).toString("hex");
}
