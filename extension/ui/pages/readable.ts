import { plainText } from "../../../daemon/present/plain-text";
import type { ToPage } from "./messages";

const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Leaves no escape sequence or bidi control in anything that a page shows. */
export function readable(message: ToPage): ToPage {
  const clean = (key: string, value: unknown) => {
    if (typeof value !== "string" || key === "id") return value;
    return key === "code" ? spelledOut(value) : plainText(value);
  };
  return JSON.parse(JSON.stringify(message, clean)) as ToPage;
}

/** The user may be about to allow this command, so no part of it is dropped. */
function spelledOut(code: string): string {
  return code.replace(UNSEEN, (unseen) => `\\u{${unseen.codePointAt(0)?.toString(16) ?? ""}}`);
}
