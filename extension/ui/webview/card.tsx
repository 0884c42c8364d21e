import { Fragment } from "preact";
import { useState } from "preact/hooks";
import type { Action, Badge, Card, Fact, Live, LiveText } from "../pages/messages";
import { editor, keep, kept } from "./editor";
import { Code, Link, Text } from "./text";

const FOLDED_CHARS = 2000;
const FOLDED_ASIDE_CHARS = 600;

export function CardBox({ card, live }: { card: Card; live: LiveText }) {
  const { key, author, title, badge, time, text, code, diff, facts, list, replies, notes } = card;
  const stream = live.find(({ id }) => id === key);
  const classes = [
    "card",
    card.tone,
    card.isLive && "live",
    card.isAside && "aside",
    author === "you" && "yours",
  ];
  return (
    <article
      class={classes.filter(Boolean).join(" ")}
      data-key={key}
      aria-label={[author, title].filter(Boolean).join(": ")}
      aria-busy={card.isLive}
    >
      <div class="byline">
        {author && <span class="author">{author}</span>}
        {title && <h3>{title}</h3>}
        {badge && <Tag badge={badge} />}
        {time && <time>{time}</time>}
      </div>
      {text && <Body card={card} text={text} />}
      {code && <pre>{code}</pre>}
      {diff && <Code code={diff} language="diff" />}
      {stream && !text && <Stream live={stream} />}
      {facts && <Facts facts={facts} />}
      {list && (
        <ul class="list">
          {list.map(({ action, detail }) => (
            <li key={action.id}>
              <Link open={() => act(action)}>{action.label}</Link>{" "}
              <span class="note">{detail}</span>
            </li>
          ))}
        </ul>
      )}
      {replies?.map((reply, index) => (
        <div key={index} class="reply">
          <span class="author">{reply.author}</span>
          <Text text={reply.text} isMarkdown={reply.author !== "you"} />
        </div>
      ))}
      {notes?.map((note, index) => (
        <div key={index} class="note">
          <Text text={note} />
        </div>
      ))}
      <Buttons actions={card.actions ?? []} />
    </article>
  );
}

function Body({ card, text }: { card: Card; text: string }) {
  const { key, folds, isMarkdown, isAside } = card;
  const [isOpen, setOpen] = useState(() => kept().unfolded?.includes(key) ?? false);
  const limit = isAside ? FOLDED_ASIDE_CHARS : FOLDED_CHARS;
  if (!folds || text.length <= limit) return <Text text={text} isMarkdown={isMarkdown} />;

  function toggle(): void {
    const others = kept().unfolded?.filter((each) => each !== key) ?? [];
    keep({ unfolded: isOpen ? others : [...others, key] });
    setOpen(!isOpen);
  }
  const lineEnd = text.lastIndexOf("\n", limit);
  const start = lineEnd > limit / 2 ? text.slice(0, lineEnd) : `${text.slice(0, limit)}…`;
  return (
    <>
      <Text text={isOpen ? text : start} isMarkdown={isMarkdown} />
      <div class="buttons">
        <button type="button" aria-expanded={isOpen} onClick={toggle}>
          {isOpen ? "Show Less" : "Show All"}
        </button>
      </div>
    </>
  );
}

function Stream({ live: { text, actions = [], progress, output } }: { live: Live }) {
  return (
    <>
      {text && <Text text={text} isMarkdown />}
      {actions.length > 0 && (
        <ul class="list doing" aria-label="What it is doing">
          {actions.map((action, index) => (
            <li key={index}>{action}</li>
          ))}
        </ul>
      )}
      {progress && progress !== actions.at(-1) && (
        <div class="note">
          <Text text={progress} isMarkdown />
        </div>
      )}
      {output && <pre aria-label="Its output so far">{output}</pre>}
    </>
  );
}

function Facts({ facts }: { facts: Fact[] }) {
  return (
    <dl>
      {facts.map(({ name, lines, tone }) => (
        <Fragment key={name}>
          <dt class={tone}>{name}</dt>
          <dd>
            {lines.map((line, index) => (
              <Text key={index} text={line} />
            ))}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function Tag({ badge }: { badge: Badge }) {
  return <span class={`tag ${badge.tone ?? ""}`}>{badge.text}</span>;
}

function act({ id }: Action): void {
  editor.postMessage({ type: "action", id });
}

export function Buttons({ actions }: { actions: Action[] }) {
  if (actions.length === 0) return null;
  return (
    <div class="buttons">
      {actions.map((action) => (
        <button
          key={action.id}
          type="button"
          class={action.isPrimary ? "primary" : undefined}
          onClick={() => act(action)}
        >
          {action.label}
        </button>
      ))}
    </div>
  );
}
