import { type ComponentChild, h } from "preact";
import { useMemo } from "preact/hooks";
import type { FileReference } from "../pages/messages";
import { editor } from "./editor";
import { highlighted } from "./highlight";
import { type Piece, treeOf } from "./text-tree";

export function Text({ text, isMarkdown = false }: { text: string; isMarkdown?: boolean }) {
  return useMemo(
    () => <div class="text">{treeOf(text, isMarkdown).map(draw)}</div>,
    [text, isMarkdown],
  );
}

export function Code({ code, language }: { code: string; language: string }) {
  return useMemo(() => <pre>{highlighted(code, language).map(draw)}</pre>, [code, language]);
}

/** It has no address, so the editor cannot follow it by itself. */
export function Link(props: { title?: string; open: () => void; children: ComponentChild }) {
  const { title, open, children } = props;
  const onKeyDown = ({ key }: KeyboardEvent) => key === "Enter" && open();
  return (
    <span class="link" role="link" tabIndex={0} title={title} onClick={open} onKeyDown={onKeyDown}>
      {children}
    </span>
  );
}

function draw(piece: Piece): ComponentChild {
  if (typeof piece === "string") return piece;
  if ("code" in piece) return <Code code={piece.code} language={piece.language} />;
  const children = piece.children.map(draw);
  if ("file" in piece) return fileLink(piece.file, children);
  if ("url" in piece) return <a href={piece.url}>{children}</a>;
  const element = h(piece.tag, { class: piece.class, start: piece.start }, children);
  return piece.tag === "table" ? <div class="scrolls">{element}</div> : element;
}

function fileLink(file: FileReference, children: ComponentChild[]) {
  const open = () => editor.postMessage({ type: "openFile", file });
  return (
    <Link title={`Open ${file.path} at line ${file.line}`} open={open}>
      {children}
    </Link>
  );
}
