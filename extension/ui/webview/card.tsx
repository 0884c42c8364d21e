import { useState } from "preact/hooks";
import type { Action, Badge, Card, LiveText } from "../pages/messages";
import { editor } from "./editor";
import { splitAtFences } from "./fences";

const FOLDED_CHARS = 2000;

export function CardBox({ card, live }: { card: Card; live: LiveText }) {
  const { author, title, badge, time, text, folds, code, notes, tone, actions, isLive } = card;
  const stream = isLive ? live.find(({ id }) => id === card.key) : undefined;
  const classes = ["card", tone, isLive && "live", author === "you" && "yours"];
  return (
    <article
      class={classes.filter(Boolean).join(" ")}
      aria-label={[author, title].filter(Boolean).join(": ")}
      aria-busy={isLive}
    >
      <div class="byline">
        {author && <span class="author">{author}</span>}
        {title && <h3>{title}</h3>}
        {badge && <Tag badge={badge} />}
        {time && <time>{time}</time>}
      </div>
      {text && (folds ? <LongText text={text} /> : <Text text={text} />)}
      {stream?.text && <Text text={stream.text} />}
      {stream?.progress && <p class="note">{stream.progress}</p>}
      {code && <pre>{code}</pre>}
      {notes?.map((note, index) => (
        <p key={index} class="note">
          {note}
        </p>
      ))}
      <Buttons actions={actions ?? []} />
    </article>
  );
}

function Text({ text }: { text: string }) {
  const pieces = splitAtFences(text).map((piece, index) =>
    piece.isCode ? (
      <pre key={index}>{piece.text}</pre>
    ) : (
      <p key={index} class="text">
        {piece.text}
      </p>
    ),
  );
  return <>{pieces}</>;
}

function LongText({ text }: { text: string }) {
  const [isOpen, setOpen] = useState(false);
  if (text.length <= FOLDED_CHARS) return <Text text={text} />;
  return (
    <>
      <Text text={isOpen ? text : `${text.slice(0, FOLDED_CHARS)}…`} />
      <div class="buttons">
        <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? "Show Less" : "Show All"}
        </button>
      </div>
    </>
  );
}

export function Tag({ badge }: { badge: Badge }) {
  return <span class={`tag ${badge.tone ?? ""}`}>{badge.text}</span>;
}

export function Buttons({ actions }: { actions: Action[] }) {
  if (actions.length === 0) return null;
  return (
    <div class="buttons">
      {actions.map(({ id, label, isPrimary }) => (
        <button
          key={id}
          type="button"
          class={isPrimary ? "primary" : undefined}
          onClick={() => editor.postMessage({ type: "action", id })}
        >
          {label}
        </button>
      ))}
    </div>
  );
}
