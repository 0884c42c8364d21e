import type { Card, PageView, Row } from "./messages";

/** The last known view, less every claim that something is going on. */
export function offlineView(view: PageView, status: string): PageView {
  if (!view.grows) return view;
  const { heading, sections } = view;
  return {
    ...view,
    heading: {
      ...heading,
      badges: [{ text: status, tone: "warning" }, ...heading.badges.slice(1)],
      actions: [],
      steps: heading.steps?.map((step) =>
        step.state === "current" ? { ...step, state: "halted" } : step,
      ),
    },
    sections: sections.map((section) => ({ ...section, rows: section.rows.map(haltedRow) })),
    composer: view.composer && { ...view.composer, actions: [] },
  };
}

function haltedRow(row: Row): Row {
  if ("wide" in row) return { ...row, wide: haltedCard(row.wide) };
  return { ...row, initiator: row.initiator.map(haltedCard), peer: row.peer.map(haltedCard) };
}

function haltedCard(card: Card): Card {
  if (!card.isLive) return card;
  return { ...card, isLive: false, badge: { text: "as last seen", tone: "muted" } };
}
