// Draws a timeline or a thread. Every string reaches the document as a text node.
import { render } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Heading, LiveText, PageView, Row, Section, Step, Trouble } from "../pages/messages";
import { Buttons, CardBox, Tag } from "./card";
import { ComposerBox } from "./composer";
import { editor, keep, useMessages } from "./editor";
import { usePlace } from "./place";

const STEP_MARKS: Record<Step["state"], string> = {
  done: "✓",
  current: "●",
  halted: "●",
  ahead: "○",
};

function App() {
  const [view, setView] = useState<PageView>();
  const [live, setLive] = useState<LiveText>([]);
  const [trouble, setTrouble] = useState<Trouble | null>(null);
  useMessages((message) => {
    if (message.type === "view") setView(message.view);
    if (message.type === "view" || message.type === "live") setLive(message.live);
    if (message.type === "trouble") setTrouble(message.trouble);
  });
  useLayoutEffect(() => editor.postMessage({ type: "ready" }), []);

  return (
    <>
      <p class="trouble" role="status">
        {trouble?.text}
        {trouble?.canStartDaemon && (
          <button type="button" onClick={() => editor.postMessage({ type: "startDaemon" })}>
            Start Daemon
          </button>
        )}
      </p>
      {view && <Header heading={view.heading} />}
      {view && <Feed view={view} live={live} />}
      <ComposerBox composer={view?.composer ?? null} takesFocus={!!view && !view.seats} />
    </>
  );
}

function Header({ heading }: { heading: Heading }) {
  const facts = heading.facts.join(" · ");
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
        <span class="facts" title={facts}>
          {facts}
        </span>
      </div>
      {heading.steps && <Steps steps={heading.steps} />}
    </header>
  );
}

function Steps({ steps }: { steps: Step[] }) {
  return (
    <ol class="steps" aria-label="Steps">
      {steps.map(({ name, state }) => (
        <li
          key={name}
          class={state}
          aria-label={`${name}: ${state}`}
          aria-current={state === "current" || state === "halted" ? "step" : undefined}
        >
          <span class="mark">{STEP_MARKS[state]}</span> {name}
        </li>
      ))}
    </ol>
  );
}

function Feed({ view, live }: { view: PageView; live: LiveText }) {
  const { ref, onScroll } = usePlace(view.grows ?? false);
  const drawn = (sections: Section[]) =>
    sections.map((section) => <SectionBox key={section.key} section={section} live={live} />);
  return (
    <main ref={ref} onScroll={onScroll} tabIndex={0} aria-label="Messages">
      <div class="lead">{drawn(view.lead ?? [])}</div>
      <div>
        {view.seats && (
          <div class="seats columns">
            {view.seats.map(({ name, detail }) => (
              <p key={name}>
                <b>{name}</b> {detail}
              </p>
            ))}
          </div>
        )}
        {drawn(view.sections)}
      </div>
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
keep({});
render(<App />, document.body);
