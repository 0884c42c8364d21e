import { useLayoutEffect } from "preact/hooks";
import type { FromBox, ToBox } from "../../../composer/box/messages";
import type { FromComposer, ToComposer } from "../../../composer/messages";
import { editor } from "../editor";

/** A page has one way to its host, which the box and the composer use with messages of their own. */
export const host = editor as unknown as {
  postMessage(message: FromBox | FromComposer): void;
};

export function useHostMessages(listener: (message: ToBox | ToComposer) => void): void {
  useLayoutEffect(() => {
    const receive = (event: MessageEvent<ToBox | ToComposer>) => {
      if (event.origin === window.origin) listener(event.data);
    };
    window.addEventListener("message", receive);
    return () => window.removeEventListener("message", receive);
  });
}
