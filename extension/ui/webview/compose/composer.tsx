// Draws the composer. Every string reaches the document as a text node.
import { render } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ComposerView, GroupView } from "../../../composer/messages";
import { keep } from "../editor";
import { host, useHostMessages } from "./channel";
import { FieldBox, fieldId, Notices } from "./fields";
import { TaskBox } from "./task-box";

type Edits = Record<string, { value: string; edit: number }>;

function App() {
  const area = useRef<HTMLTextAreaElement>(null);
  const editCount = useRef(0);
  const [view, setView] = useState<ComposerView>();
  const [text, setText] = useState("");
  const [edits, setEdits] = useState<Edits>({});
  const [focus, setFocus] = useState<{ key?: string }>();

  useHostMessages((message) => {
    if (message.type === "view") setView(message.view);
    if (message.type === "text") setText(message.text);
    if (message.type === "focus") setFocus({ key: message.key });
  });
  useLayoutEffect(() => host.postMessage({ type: "ready" }), []);
  useLayoutEffect(() => {
    const wanted = focus?.key ? document.getElementById(fieldId(focus.key)) : area.current;
    if (focus) wanted?.focus();
  }, [focus, view === undefined]);
  if (!view) return null;

  function type(typed: string): void {
    setText(typed);
    host.postMessage({ type: "typed", text: typed });
  }

  function edit(key: string, value: string): void {
    const number = (editCount.current += 1);
    setEdits((before) => ({ ...before, [key]: { value, edit: number } }));
    host.postMessage({ type: "edited", key, value, edit: number });
  }

  /** A view that has not yet seen an edit must not undo it. */
  const withEdits = (group: GroupView): GroupView => ({
    ...group,
    fields: group.fields.map((field) => {
      const own = edits[field.key];
      return own && own.edit > view.lastEdit ? { ...field, value: own.value } : field;
    }),
  });

  return (
    <div class="composer" aria-busy={view.isSending}>
      <h1>{view.title}</h1>
      {view.subtitle && <p class="remark">{view.subtitle}</p>}
      <TaskBox
        area={area}
        label="Task"
        placeholder={view.placeholder}
        text={text}
        isReadOnly={view.isSending}
        describedBy="keys"
        onText={type}
        onSend={submit}
      >
        <span id="keys" class="remark">
          Enter sends, Shift+Enter adds a line, @&nbsp;attaches a file.
        </span>
        <button type="button" class="primary" aria-disabled={view.isSending} onClick={submit}>
          {view.isSending ? "Sending…" : view.submitLabel}
        </button>
      </TaskBox>
      <Notices notices={view.notices} role="alert" />
      <div onKeyDown={submitFromField}>
        {view.groups.map(withEdits).map(({ title, fields, notices }) => (
          <div key={title} class="group" role="group" aria-label={title}>
            <h2>{title}</h2>
            <div class="fields">
              {fields.map((field) => (
                <FieldBox key={field.key} field={field} onEdit={(to) => edit(field.key, to)} />
              ))}
              <Notices notices={notices} role="status" />
            </div>
          </div>
        ))}
      </div>
    </div>
  );
}

function submit(): void {
  host.postMessage({ type: "submit" });
}

/** In a list Enter chooses, and in a command it adds a line, so there it takes Ctrl or Cmd. */
function submitFromField(event: KeyboardEvent): void {
  const { key, target, ctrlKey, metaKey, isComposing } = event;
  const isPlain = target instanceof HTMLInputElement && target.list === null;
  if (key !== "Enter" || isComposing || !(isPlain || ctrlKey || metaKey)) return;
  event.preventDefault();
  submit();
}

// The editor can restore only a page that has saved its subject.
keep({});
render(<App />, document.body);
