import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Chip } from "../../../composer/box/messages";
import { host, useHostMessages } from "./channel";
import { Chips } from "./chips";
import { LIST_ID, useMentions } from "./mention-list";
import { useTransfers } from "./transfers";

interface Props {
  area: RefObject<HTMLTextAreaElement>;
  label: string;
  placeholder: string;
  text: string;
  isReadOnly?: boolean;
  /** The id of what says more about it. */
  describedBy?: string;
  onText: (text: string) => void;
  /** Called once every pasted file has gone to the host. */
  onSend: () => void;
  /** Beside the button that attaches. */
  children?: ComponentChildren;
}

/** Text of many lines, with attachments. Its page's host must call `serveBox`, which keeps those. */
export function TaskBox(props: Props) {
  const { area, onText, onSend } = props;
  const [chips, setChips] = useState<Chip[]>([]);
  const [problem, setProblem] = useState<string>();
  const transfers = useTransfers(setProblem);
  const mentions = useMentions(area, onText);

  useHostMessages((message) => {
    if (message.type === "box/chips") setChips(message.chips);
    if (message.type === "box/refused") setProblem(message.text);
  });
  useLayoutEffect(() => host.postMessage({ type: "box/ready" }), []);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    if (mentions.takeKey(event)) event.preventDefault();
    else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      void transfers.sent().then(onSend);
    }
  }

  return (
    <div class="task-box">
      <Chips chips={chips} onRemoved={() => area.current?.focus()} />
      <textarea
        ref={area}
        aria-label={props.label}
        aria-describedby={props.describedBy}
        aria-autocomplete="list"
        aria-controls={mentions.activeId && LIST_ID}
        aria-activedescendant={mentions.activeId}
        placeholder={props.placeholder}
        readOnly={props.isReadOnly}
        value={props.text}
        onInput={(event) => {
          setProblem(undefined);
          onText(event.currentTarget.value);
          mentions.onInput(event);
        }}
        onPaste={(event) => transfers.takeFiles(event.clipboardData)}
        onKeyDown={onKeyDown}
        onBlur={mentions.close}
        onClick={mentions.close}
      />
      {mentions.list}
      <p class="refused" role="alert">
        {problem}
      </p>
      <div class="tools">
        <button
          type="button"
          title="You can also paste a file, type @ and its name, or drop it here with Shift held."
          onClick={() => host.postMessage({ type: "box/browse" })}
        >
          Attach…
        </button>
        {props.children}
      </div>
    </div>
  );
}
