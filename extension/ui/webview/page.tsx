// Draws a timeline or a thread. Every string reaches the document as a text node.
import { render } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Heading, LiveText, PageView, Row, Section } from "../pages/messages";
import { Buttons, CardBox, Tag } from "./card";
import { ComposerBox, keepDraft, savedDraft } from "./composer";
import { editor, useMessages } from "./editor";

const NEAR_END_PX = 48;

function App() {
  const [view, setView] = useState<PageView>();
  const [live, setLive] = useState<LiveText>([]);
  const [trouble, setTrouble] = useState<string | null>(null);
  useMessages((message) => {
    if (message.type === "view") setView(message.view);
    if (message.type === "live") setLive(message.live);
    if (message.type === "trouble") setTrouble(message.text);
  });
  useLayoutEffect(() => editor.postMessage({ type: "ready" }), []);

  return (
    <>
      <p class="trouble" role="status">
        {trouble}
      </p>
      {view && <Header heading={view.heading} />}
      {view && <Feed view={view} live={live} />}
      {view?.composer && <ComposerBox composer={view.composer} takesFocus={!view.seats} />}
    </>
  );
}

function Header({ heading }: { heading: Heading }) {
  return (
    <header>
      <div class="standing">
        <h1 title={heading.title}>{heading.title}</h1>
        <Buttons actions={heading.actions} />
      </div>
      <div class="standing">
        <span role="status">
          {heading.badges.map((badge) => (
            <Tag key={badge.text} badge={badge} />
          ))}
        </span>
        <span class="facts">{heading.facts.join(" · ")}</span>
      </div>
    </header>
  );
}

/** It follows what is added, unless the reader has scrolled away from the end. */
function Feed({ view, live }: { view: PageView; live: LiveText }) {
  const feed = useRef<HTMLElement>(null);
  // A finished run is read from its start.
  const follows = useRef(view.composer !== null);
  useLayoutEffect(() => {
    if (follows.current) feed.current?.scrollTo({ top: feed.current.scrollHeight });
  });
  const onScroll = ({ currentTarget: box }: { currentTarget: HTMLElement }) => {
    follows.current = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX;
  };

  return (
    <main ref={feed} onScroll={onScroll} tabIndex={0} aria-label="Messages">
      {view.seats && (
        <div class="seats columns">
          {view.seats.map(({ name, detail }) => (
            <p key={name}>
              <b>{name}</b> {detail}
            </p>
          ))}
        </div>
      )}
      {view.sections.map((section) => (
        <SectionBox key={section.key} section={section} live={live} />
      ))}
    </main>
  );
}

function SectionBox({ section, live }: { section: Section; live: LiveText }) {
  const { title, note, rows } = section;
  return (
    <section aria-label={title}>
      {title && (
        <div class="phase">
          <h2>{title}</h2>
          <span>{note}</span>
        </div>
      )}
      {rows.map((row) => (
        <RowBox key={row.key} row={row} live={live} />
      ))}
    </section>
  );
}

function RowBox({ row, live }: { row: Row; live: LiveText }) {
  if ("wide" in row) return <CardBox card={row.wide} live={live} />;
  return (
    <div class="columns">
      {(["initiator", "peer"] as const).map((seat) => (
        <div key={seat} class={seat}>
          {row[seat].map((card) => (
            <CardBox key={card.key} card={card} live={live} />
          ))}
        </div>
      ))}
    </div>
  );
}

// The editor can restore only a page that has saved its subject.
keepDraft(savedDraft());
render(<App />, document.body);
