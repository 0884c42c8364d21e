import type { RefObject } from "preact";
import { useRef, useState } from "preact/hooks";
import { type Mention, mentionAt } from "../../../composer/box/mentions";
import type { FileMatch } from "../../../composer/box/messages";
import { host, useHostMessages } from "./channel";

interface Search extends Mention {
  files: FileMatch[];
  isAnswered: boolean;
  chosen: number;
  /** The user has pressed Enter before the answer came. */
  isAccepted?: boolean;
}

export const LIST_ID = "mentions";

/** Offers workspace files after an "@". Choosing one completes its path and attaches it. */
export function useMentions(area: RefObject<HTMLTextAreaElement>, onText: (text: string) => void) {
  // A key press can come before the last one has been drawn.
  const latest = useRef<Search>();
  const [search, setSearch] = useState<Search>();
  const show = (next: Search | undefined) => setSearch((latest.current = next));

  useHostMessages((message) => {
    const open = latest.current;
    if (message.type === "box/refused") show(undefined);
    if (message.type !== "box/found" || message.query !== open?.query) return;
    const [best] = message.files;
    if (open.isAccepted && best) choose(best);
    else show({ ...open, files: message.files, isAnswered: true });
  });

  /** Only typing opens it: a pasted "@id" is no mention. */
  function onInput({ inputType, data }: InputEvent): void {
    const isTyping = latest.current ? inputType !== "insertFromPaste" : data === "@";
    const box = area.current;
    const mention = isTyping && box ? mentionAt(box.value, box.selectionStart) : undefined;
    show(
      mention && { ...mention, files: latest.current?.files ?? [], isAnswered: false, chosen: 0 },
    );
    if (mention) host.postMessage({ type: "box/find", query: mention.query });
  }

  function choose({ path, uri }: FileMatch): void {
    const box = area.current;
    if (!box || !latest.current) return;
    const { start, query } = latest.current;
    box.setRangeText(`@${path} `, start, start + 1 + query.length, "end");
    onText(box.value);
    host.postMessage({ type: "box/attachUris", uris: [uri] });
    show(undefined);
  }

  /** Says whether the key was for the list. */
  function takeKey({ key, shiftKey }: KeyboardEvent): boolean {
    const open = latest.current;
    if (!open || (open.isAnswered && open.files.length === 0)) return false;
    const { files, chosen, isAnswered } = open;
    const step = { ArrowDown: 1, ArrowUp: files.length - 1 }[key];
    if (step !== undefined) show({ ...open, chosen: (chosen + step) % Math.max(files.length, 1) });
    else if (key === "Escape") show(undefined);
    else if ((key !== "Enter" && key !== "Tab") || shiftKey) return false;
    else if (!isAnswered) show({ ...open, isAccepted: true });
    else if (files[chosen]) choose(files[chosen]);
    return true;
  }

  const list = search && search.files.length > 0 && (
    <ul id={LIST_ID} class="mentions" role="listbox" aria-label="Workspace files">
      {search.files.map((file, index) => (
        <li
          key={file.uri}
          id={`${LIST_ID}-${index}`}
          role="option"
          aria-selected={index === search.chosen}
          onMouseDown={(event) => {
            event.preventDefault();
            choose(file);
          }}
        >
          {file.path}
        </li>
      ))}
    </ul>
  );
  const activeId = list ? `${LIST_ID}-${search.chosen}` : undefined;
  return { list, activeId, onInput, takeKey, close: () => show(undefined) };
}
