import { useLayoutEffect } from "preact/hooks";
import type { FromPage, PageState, ToPage } from "../pages/messages";

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  getState(): PageState | undefined;
  setState(state: PageState): void;
};

export const editor = acquireVsCodeApi();
export const subject = decodeURIComponent(document.body.dataset.subject ?? "");

export function kept(): PageState {
  return editor.getState() ?? { subject };
}

export function keep(changes: Partial<PageState>): void {
  editor.setState({ ...kept(), ...changes });
}

/** Only the frame that the editor has put around this page shares its origin. */
export function useAnyMessages(listener: (message: never) => void): void {
  useLayoutEffect(() => {
    const receive = (event: MessageEvent) => {
      if (event.origin === window.origin) listener(event.data as never);
    };
    window.addEventListener("message", receive);
    return () => window.removeEventListener("message", receive);
  });
}

export const useMessages: (listener: (message: ToPage) => void) => void = useAnyMessages;
