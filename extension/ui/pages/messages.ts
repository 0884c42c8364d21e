// What the extension and its pages tell each other. Both sides compile this, so it imports nothing.
// Every string is plain text.

export type Tone = "good" | "warning" | "bad" | "muted";

/** The page sends the id back, and the extension looks it up: a page can name no command. */
export interface Action {
  id: string;
  label: string;
  isPrimary?: boolean;
}

export interface Badge {
  text: string;
  tone?: Tone;
}

export interface Card {
  key: string;
  /** Who it is from. */
  author?: string;
  title: string;
  badge?: Badge;
  time?: string;
  text?: string;
  /** A long text shows only its start, until the reader asks for all of it. */
  folds?: boolean;
  /** A command or a path. */
  code?: string;
  /** Small print beneath the text. */
  notes?: string[];
  tone?: Tone;
  actions?: Action[];
  /** It is still being written, and shows the live text whose id is its key. */
  isLive?: boolean;
}

export interface Heading {
  title: string;
  badges: Badge[];
  facts: string[];
  actions: Action[];
}

export interface Composer {
  label: string;
  hint: string;
  maxLength: number;
  /** What will be sent along, each with the action that removes it. */
  attachments: Action[];
  actions: Action[];
}

export type Row = { key: string; wide: Card } | { key: string; initiator: Card[]; peer: Card[] };

export interface Section {
  key: string;
  title: string;
  note?: string;
  rows: Row[];
}

export interface PageView {
  heading: Heading;
  /** The heads of the two columns, on a page that has them. */
  seats?: { name: string; detail: string }[];
  sections: Section[];
  /** Null once nothing more can be said. */
  composer: Composer | null;
}

export type LiveText = { id: string; text: string; progress: string | null }[];

export type ToPage =
  | { type: "view"; view: PageView }
  | { type: "live"; live: LiveText }
  /** Why the page may be out of date, or null if it is not. */
  | { type: "trouble"; text: string | null }
  | { type: "submitted"; key: string }
  | { type: "refused"; text: string | null }
  | { type: "focus" };

export type FromPage =
  | { type: "ready" }
  | { type: "action"; id: string }
  /** The key stays the same until the text changes, so a repeat takes effect once. */
  | { type: "submit"; text: string; key: string };

/** What the editor keeps for a page while it is hidden, and across a reload of the window. */
export interface PageState {
  subject: string;
  draft: string;
  draftKey: string;
}
