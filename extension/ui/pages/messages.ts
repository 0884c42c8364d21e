// What the extension and its pages tell each other. Both sides compile this, so it imports nothing.
// No string is ever markup. A page parses Markdown into elements of its own choosing.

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

export interface Fact {
  name: string;
  lines: string[];
  tone?: Tone;
}

export interface Card {
  key: string;
  /** Who it is from. */
  author?: string;
  title: string;
  badge?: Badge;
  time?: string;
  /** Shown as it was written, with fenced code set apart. */
  text?: string;
  /** The text is an agent's, and is rendered. */
  isMarkdown?: boolean;
  /** A long text shows only its start, until the reader asks for all of it. */
  folds?: boolean;
  /** A command or a path. */
  code?: string;
  diff?: string;
  facts?: Fact[];
  /** Things to open, one to a line. */
  list?: { action: Action; detail?: string }[];
  /** What others have answered, in Markdown. */
  replies?: { author: string; text: string }[];
  /** Small print beneath the text. */
  notes?: string[];
  tone?: Tone;
  actions?: Action[];
  /** It is still being written, and shows the live text whose id is its key. */
  isLive?: boolean;
  /** A remark beside the record, drawn without a frame. */
  isAside?: boolean;
}

export interface Step {
  name: string;
  state: "done" | "current" | "halted" | "ahead";
}

export interface Heading {
  title: string;
  badges: Badge[];
  facts: string[];
  actions: Action[];
  steps?: Step[];
}

/** One thing that the box can do with its text, such as answering Q1. */
export interface Way {
  /** It names the question or the turn, so that a text can never reach a later one. */
  id: string;
  /** On its choice and on the button. */
  name: string;
  /** In the empty box. */
  label: string;
  hint: string;
}

export interface Composer {
  /** The likeliest first. With none, the box shows only while it holds unsent text. */
  ways: Way[];
  maxLength: number;
  /** Its host then serves the box's attachments. */
  takesFiles?: boolean;
  /** It is given the text that can no longer be sent. */
  reuse?: Action;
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
  /** What comes before the record: a run's result. */
  lead?: Section[];
  /** The heads of the two columns, on a page that has them. */
  seats?: { name: string; detail: string }[];
  sections: Section[];
  /** More may be added, so the page opens at its end and follows it. */
  grows?: boolean;
  /** Null if nothing can be said. */
  composer: Composer | null;
}

export interface Live {
  id: string;
  text: string;
  progress: string | null;
  /** What the agent has last done with its tools, oldest first. */
  actions?: string[];
  /** The end of a running command's output. */
  output?: string;
}

export type LiveText = Live[];

/** Why the page may be out of date. */
export interface Trouble {
  text: string;
  canStartDaemon?: boolean;
}

/** What is in the box. The extension keeps it, so that it outlives the tab. */
export interface Typed {
  draft: string;
  /** The way that the draft was begun for, or that the user chose. */
  way?: string;
}

export type ToPage =
  | { type: "typed"; typed: Typed }
  | { type: "view"; view: PageView; live: LiveText }
  | { type: "live"; live: LiveText }
  | { type: "trouble"; trouble: Trouble | null }
  | { type: "submitted"; text: string }
  | { type: "refused"; text: string };

export interface FileReference {
  path: string;
  line: number;
}

export type FromPage =
  | { type: "ready" }
  | { type: "action"; id: string; text?: string }
  | { type: "startDaemon" }
  | { type: "openFile"; file: FileReference }
  | { type: "copy"; text: string }
  | { type: "typed"; typed: Typed }
  | { type: "submit"; text: string; way: string };

/** The card at the top of what is in sight, and how far below the page's top edge it begins. */
export interface Place {
  key: string;
  offset: number;
}

/** What the editor keeps for a page while it is hidden, and across a reload of the window. */
export interface PageState {
  subject: string;
  /** Absent while the reader is where the page opens. */
  place?: Place;
  /** The keys of the long cards that the reader has opened. */
  unfolded?: string[];
}
