import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Composer, Typed, Way } from "../pages/messages";
import { Buttons } from "./card";
import { TaskBox } from "./compose/task-box";
import { editor, useMessages } from "./editor";
import { afterTyping, wayOf } from "./ways";

const SILENT: Composer = { ways: [], maxLength: 0, actions: [] };
const CANNOT_SEND = "This text was not sent. It stays here until you delete it.";
const MUST_CHOOSE = "What this text was written for is over. Choose what to do with it.";

/** What was typed stays until the daemon has stored it. */
export function ComposerBox(props: { composer: Composer | null; takesFocus: boolean }) {
  const { takesFocus } = props;
  const composer = props.composer ?? SILENT;
  const { ways, reuse } = composer;
  const box = useRef<HTMLTextAreaElement>(null);
  /** A refusal for want of the daemon is out of date once that is back. */
  const hadTrouble = useRef(false);
  const [state, setState] = useState<Typed>({ draft: "" });
  /** A key press can come before the last input has been drawn. */
  const latest = useRef(state);
  const [isSending, setSending] = useState(false);
  const [problem, setProblem] = useState<string | null>(null);

  function show(typed: Typed): void {
    latest.current = typed;
    setState(typed);
  }

  function change(changes: Partial<Typed>): void {
    show({ ...latest.current, ...changes });
    editor.postMessage({ type: "typed", typed: latest.current });
    setProblem(null);
  }
  const type = (text: string) => change(afterTyping(latest.current, text, ways));

  function send(): void {
    const text = latest.current.draft;
    const way = wayOf(latest.current, ways);
    if (isSending || !way || text.trim() === "") return;
    if (text.length > composer.maxLength) {
      setProblem(
        `This is over the limit of ${composer.maxLength.toLocaleString("en-US")} characters.`,
      );
      return;
    }
    setSending(true);
    editor.postMessage({ type: "submit", text, way: way.id });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send();
  }

  useMessages((message) => {
    if (message.type === "submitted" || message.type === "refused") setSending(false);
    if (message.type === "submitted" && message.text === latest.current.draft) type("");
    if (message.type === "typed") show(message.typed);
    if (message.type === "trouble" && message.trouble) hadTrouble.current = true;
    if (message.type === "trouble" && !message.trouble && hadTrouble.current) {
      hadTrouble.current = false;
      setProblem(null);
    }
    if (message.type === "refused") setProblem(message.text);
  });
  useLayoutEffect(() => {
    if (takesFocus && document.hasFocus()) box.current?.focus();
  }, [takesFocus]);

  const { draft } = state;
  if (ways.length === 0 && draft === "") return null;
  const way = wayOf(state, ways);
  const label = way?.label ?? "Unsent text";
  const hint = way && `${way.hint} Enter sends, Shift+Enter adds a line.`;
  const tools = (
    <>
      <span id="hint" class={way ? "facts" : "facts unsent"} role="status">
        {hint ?? (ways.length === 0 ? CANNOT_SEND : MUST_CHOOSE)}
      </span>
      <Buttons actions={composer.actions} />
      {reuse && (
        <button
          type="button"
          onClick={() => editor.postMessage({ type: "action", id: reuse.id, text: draft })}
        >
          {reuse.label}
        </button>
      )}
      {way ? (
        <button
          type="button"
          class="primary"
          disabled={isSending || draft.trim() === ""}
          onClick={send}
        >
          {way.name}
        </button>
      ) : (
        <button type="button" onClick={() => editor.postMessage({ type: "copy", text: draft })}>
          Copy Text
        </button>
      )}
    </>
  );
  return (
    <footer>
      {ways.length > (way ? 1 : 0) && (
        <Ways ways={ways} chosen={way} choose={({ id }) => change({ way: id })} send={onKeyDown} />
      )}
      {composer.takesFiles ? (
        <TaskBox
          key="box"
          area={box}
          label={label}
          placeholder={label}
          text={draft}
          describedBy="hint"
          onText={type}
          onSend={send}
        >
          {tools}
        </TaskBox>
      ) : (
        <textarea
          key="box"
          ref={box}
          aria-label={label}
          aria-describedby="hint"
          placeholder={label}
          value={draft}
          onInput={(event) => type(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      )}
      <p class="problem" role="alert">
        {problem}
      </p>
      {!composer.takesFiles && <div class="standing">{tools}</div>}
    </footer>
  );
}

interface WaysProps {
  ways: Way[];
  chosen: Way | undefined;
  choose: (way: Way) => void;
  send: (event: KeyboardEvent) => void;
}

function Ways({ ways, chosen, choose, send }: WaysProps) {
  return (
    <div class="ways" role="radiogroup" aria-label="What to do with the text" onKeyDown={send}>
      {ways.map((way) => (
        <label key={way.id}>
          <input type="radio" name="way" checked={way === chosen} onChange={() => choose(way)} />
          {way.name}
        </label>
      ))}
    </div>
  );
}
