import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Composer, PageState } from "../pages/messages";
import { Buttons } from "./card";
import { editor, subject, useMessages } from "./editor";

export function savedDraft(): PageState {
  return editor.getState() ?? draftOf("");
}

export function keepDraft(state: PageState): void {
  editor.setState(state);
}

function draftOf(draft: string): PageState {
  return { subject, draft, draftKey: crypto.randomUUID() };
}

/** What was typed stays until the daemon has stored it. */
export function ComposerBox({ composer, takesFocus }: { composer: Composer; takesFocus: boolean }) {
  const box = useRef<HTMLTextAreaElement>(null);
  const [{ draft, draftKey }, setDraft] = useState(savedDraft);
  const [isSending, setSending] = useState(false);
  const [problem, setProblem] = useState<string | null>(null);

  function type(text: string): void {
    const state = draftOf(text);
    keepDraft(state);
    setDraft(state);
    setProblem(null);
  }

  function send(): void {
    // The saved one, since a key press can come before the last input has been drawn.
    const { draft: text, draftKey: key } = savedDraft();
    if (isSending || text.trim() === "") return;
    if (text.length > composer.maxLength) {
      setProblem(
        `This is over the limit of ${composer.maxLength.toLocaleString("en-US")} characters.`,
      );
      return;
    }
    setSending(true);
    editor.postMessage({ type: "submit", text, key });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send();
  }

  useMessages((message) => {
    if (message.type === "focus") box.current?.focus();
    if (message.type === "submitted" || message.type === "refused") setSending(false);
    if (message.type === "submitted" && message.key === draftKey) type("");
    if (message.type === "refused") setProblem(message.text);
  });
  useLayoutEffect(() => {
    if (takesFocus && document.hasFocus()) box.current?.focus();
  }, [takesFocus]);

  return (
    <footer>
      <div class="buttons">
        {composer.attachments.map(({ id, label }) => (
          <button
            key={id}
            type="button"
            aria-label={`Do not send ${label}`}
            onClick={() => editor.postMessage({ type: "action", id })}
          >
            {label} ×
          </button>
        ))}
      </div>
      <textarea
        ref={box}
        aria-label={composer.label}
        aria-describedby="hint"
        placeholder={composer.label}
        value={draft}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <p class="problem" role="alert">
        {problem}
      </p>
      <div class="standing">
        <span id="hint" class="facts">
          {composer.hint} Enter sends, Shift+Enter adds a line.
        </span>
        <Buttons actions={composer.actions} />
        <button
          type="button"
          class="primary"
          disabled={isSending || draft.trim() === ""}
          onClick={send}
        >
          Send
        </button>
      </div>
    </footer>
  );
}
