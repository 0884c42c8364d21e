// Takes files from a paste or a drop.
import { useEffect, useRef } from "preact/hooks";
import { MAX_PASTED_MB } from "../../../composer/box/messages";
import { host } from "./channel";

// The standard list holds only the first file of a drag from the explorer.
const URI_LISTS = ["application/vnd.code.uri-list", "text/uri-list"];
const FILE_URI = /^(file|vscode-remote|untitled):/;

/** A drop counts anywhere on the page. `sent` resolves once the host has been given every file. */
export function useTransfers(onProblem: (text: string) => void) {
  const reading = useRef<Promise<unknown>>(Promise.resolve());

  async function upload(file: File): Promise<void> {
    const { name, size } = file;
    if (size > MAX_PASTED_MB * 1e6) {
      onProblem(`${name} is over the limit of ${MAX_PASTED_MB} MB.`);
      return;
    }
    try {
      host.postMessage({ type: "box/attachBytes", name, bytes: await file.arrayBuffer() });
    } catch {
      onProblem(`${name} cannot be read. Drag a folder from the editor's explorer.`);
    }
  }

  function takeFiles(transfer: DataTransfer | null): void {
    const files = Array.from(transfer?.files ?? []);
    reading.current = Promise.all([reading.current, ...files.map(upload)]);
  }

  useEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    function claim(event: DragEvent): void {
      const types = event.dataTransfer?.types ?? [];
      if (![...URI_LISTS, "Files"].some((type) => types.includes(type))) return;
      // The editor would otherwise take the drag over, and open the file.
      event.preventDefault();
      event.stopPropagation();
    }
    function onDrop(event: DragEvent): void {
      const transfer = event.dataTransfer;
      const list = URI_LISTS.map((type) => transfer?.getData(type)).find(Boolean) ?? "";
      const uris = list.split(/\r?\n/).filter((line) => FILE_URI.test(line));
      if (transfer?.files.length) takeFiles(transfer);
      else if (uris.length > 0) host.postMessage({ type: "box/attachUris", uris });
      else return;
      claim(event);
    }
    window.addEventListener("dragenter", claim, options);
    window.addEventListener("dragover", claim, options);
    window.addEventListener("drop", onDrop, options);
    return () => listening.abort();
  }, []);

  return { takeFiles, sent: () => reading.current };
}
