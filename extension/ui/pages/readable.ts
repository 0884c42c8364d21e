import { readableDiff } from "../../../daemon/present/coding-wording";
import { plainText, withUnseenSpelledOut } from "../../../daemon/present/plain-text";
import type { ToPage } from "./messages";

/** Leaves no escape sequence or bidi control in anything that a page shows. */
export function readable(message: ToPage): ToPage {
  // The user's own text comes back as it was typed.
  if (message.type === "typed" || message.type === "submitted") return message;
  const clean = (key: string, value: unknown) => {
    if (typeof value !== "string" || key === "id") return value;
    if (key === "diff") return readableDiff(value);
    return key === "code" ? withUnseenSpelledOut(value) : plainText(value);
  };
  return JSON.parse(JSON.stringify(message, clean)) as ToPage;
}
