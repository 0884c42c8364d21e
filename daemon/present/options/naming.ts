// How each surface names an option of the table, in an error or in the help of another option.
import { asParameter, type Mention, spellOut } from "../../protocol/errors";
import { capitalized } from "../wording";
import { ALL_OPTIONS } from "./table";

/** On the command line and in chat. */
export function asFlag({ option, value }: Mention): string {
  const flag = `--${rowOf(option)?.flag ?? option}`;
  if (value === "false") return flag.replace(/^--(no-)?/, "--no-");
  return value === undefined ? flag : `${flag} ${value}`;
}

/** In the editor. */
export function asLabel({ option, value }: Mention): string {
  const name = `"${labelOf(option)}"`;
  return value === undefined ? name : `${name} set to ${value}`;
}

export function labelOf(param: string): string {
  const { label, flag = param } = rowOf(param) ?? {};
  return label ?? flag.replace(/^no-/, "").split("-").map(capitalized).join(" ");
}

/** What a parameter means, in whole sentences. Empty if no option sets it. */
export function meaningOf(param: string, nameOf = asParameter): string {
  const rows = ALL_OPTIONS.filter((row) => row.param === param);
  const sentences = rows.map(({ flag, help }) => {
    const text = spellOut(help, nameOf);
    return flag.startsWith("no-") ? `If false, ${text}.` : `${capitalized(text)}.`;
  });
  return sentences.join(" ");
}

function rowOf(param: string) {
  return ALL_OPTIONS.find((row) => row.param === param);
}
