// What the composer's page and its host tell each other. Both sides compile this.

export interface Option {
  value: string;
  label: string;
}

export interface Field {
  key: string;
  label: string;
  value: string;
  /** A toggle's value is "yes" or "no". */
  control: "segments" | "select" | "text" | "short" | "command" | "toggle";
  options?: Option[];
  suggestions?: string[];
  placeholder?: string;
  note?: string;
  /** Why its value cannot be used. */
  problem?: string;
  startsLine?: boolean;
}

export interface NoticeView {
  text: string;
  tone: "problem" | "good" | "plain";
  /** The output of a command. */
  output?: string;
  /** The page sends a label back, and the host looks it up: a page can name no command. */
  buttons: string[];
}

export interface GroupView {
  title: string;
  fields: Field[];
  notices: NoticeView[];
}

export interface ComposerView {
  title: string;
  subtitle?: string;
  placeholder: string;
  submitLabel: string;
  isSending: boolean;
  notices: NoticeView[];
  groups: GroupView[];
  /** The number of the last edit that it takes into account. */
  lastEdit: number;
}

export type ToComposer =
  | { type: "view"; view: ComposerView }
  | { type: "text"; text: string }
  /** Without a key, the text area. */
  | { type: "focus"; key?: string };

export type FromComposer =
  | { type: "ready" }
  | { type: "typed"; text: string }
  | { type: "edited"; key: string; value: string; edit: number }
  | { type: "clicked"; button: string }
  | { type: "submit" };
