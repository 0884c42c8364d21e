import { messageOf } from "../../../daemon/host/errors";
import type { Field, NoticeView, Option } from "../messages";

export type Values = Record<string, string>;

/** What only the editor can do for a button. */
export type Errand =
  | { do: "command"; command: string }
  | { do: "allowFolder"; agent: string; folder: string }
  | { do: "detach"; id: string }
  | {
      do:
        "checkAgain" | "discard" | "attachText" | "try" | "stopTrying" | "saveCommands" | "openLog";
    };

/** A button. It may set values, take others back, lead to a field, or run an errand. */
export interface Fix {
  label: string;
  set?: Values;
  unset?: string[];
  focus?: string;
  errand?: Errand;
}

export interface Notice extends Omit<NoticeView, "buttons"> {
  fixes: Fix[];
  /** Nothing is sent while it stands. What the daemon said earlier never blocks: it is asked again. */
  blocks?: boolean;
}

export interface Group {
  title: string;
  fields: Field[];
  notices: Notice[];
}

type Choice = Option & { note?: string };

type Details = Partial<Omit<Field, "key" | "label" | "value">> & {
  /** Its value until the user gives one. */
  usual?: string;
  /** Whether the next composer starts with what the user gave. */
  isRemembered?: boolean;
};

/** Each question adds its field and gives its answer, so what is sent is always what is shown. */
export class Form {
  readonly groups: Group[] = [];
  readonly notices: Notice[] = [];
  readonly toRemember: Values = {};

  constructor(private readonly values: Values) {}

  get fields(): Field[] {
    return this.groups.flatMap(({ fields }) => fields);
  }

  get faultyField(): Field | undefined {
    return this.fields.find(({ problem }) => problem);
  }

  get isBlocked(): boolean {
    return this.faultyField !== undefined || this.notices.some(({ blocks }) => blocks);
  }

  isGiven(key: string): boolean {
    return key in this.values;
  }

  begin(title: string): void {
    this.groups.push({ title, fields: [], notices: [] });
  }

  /** Beneath the fields of the present group. */
  remark(text: string, fixes: Fix[] = [], more?: Partial<Notice>): void {
    this.groups.at(-1)?.notices.push({ text, tone: "plain", fixes, ...more });
  }

  refuse(key: string, problem: string): void {
    const field = this.fields.find((each) => each.key === key);
    if (field) field.problem = problem;
  }

  block(text: string, fixes: Fix[]): void {
    this.notices.push({ text, tone: "problem", fixes, blocks: true });
  }

  /** A value that is no longer offered gives way to the usual one, and that to the first. */
  choice<Choices extends readonly [Choice, ...Choice[]]>(
    key: string,
    label: string,
    choices: Choices,
    details: Details = {},
  ): Choices[number] {
    const withValue = (wanted?: string) => choices.find(({ value }) => value === wanted);
    const chosen = withValue(this.values[key]) ?? withValue(details.usual) ?? choices[0];
    const options = choices.map((each) => ({ value: each.value, label: each.label }));
    this.add(key, label, chosen.value, {
      control: "select",
      options,
      note: chosen.note,
      ...details,
    });
    return chosen;
  }

  toggle(key: string, label: string, usual: boolean, details: Details = {}): boolean {
    const isOn = this.isGiven(key) ? this.values[key] === "yes" : usual;
    this.add(key, label, isOn ? "yes" : "no", { control: "toggle", ...details });
    return isOn;
  }

  /** Nothing, if it is left empty. */
  text(key: string, label: string, details: Details = {}): string | undefined {
    return this.parsed(key, label, (typed) => typed || undefined, details);
  }

  /** What `parse` throws is shown at the field. */
  parsed<Value>(
    key: string,
    label: string,
    parse: (typed: string) => Value,
    details: Details = {},
  ): Value | undefined {
    const field = this.add(key, label, this.values[key] ?? details.usual ?? "", details);
    try {
      return parse(field.value.trim());
    } catch (error) {
      field.problem = messageOf(error);
      return undefined;
    }
  }

  private add(key: string, label: string, value: string, details: Details): Field {
    const { usual, isRemembered, ...shown } = details;
    const field: Field = { key, label, value, control: "text", ...shown };
    this.groups.at(-1)?.fields.push(field);
    if (isRemembered && this.isGiven(key)) this.toRemember[key] = value;
    return field;
  }
}

export function isFilled<Item>(items: Item[]): items is [Item, ...Item[]] {
  return items.length > 0;
}

export function commandFix(label: string, command: string): Fix {
  return { label, errand: { do: "command", command: `agentBridge.${command}` } };
}
