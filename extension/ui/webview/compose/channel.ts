import type { FromBox, ToBox } from "../../../composer/box/messages";
import type { FromComposer, ToComposer } from "../../../composer/messages";
import { editor, useAnyMessages } from "../editor";

/** A page has one way to its host, which the box and the composer use with messages of their own. */
export const host = editor as unknown as {
  postMessage(message: FromBox | FromComposer): void;
};

export const useHostMessages: (listener: (message: ToBox | ToComposer) => void) => void =
  useAnyMessages;
