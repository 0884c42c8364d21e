import * as vscode from "vscode";
import { mentionsOf, messageOf } from "../../daemon/host/errors";
import { asLabel } from "../../daemon/present/options/naming";
import { notice } from "./text";

export interface Fix {
  title: string;
  act(): unknown;
}

interface Circumstances {
  /** Comes before the error's own message. */
  opening?: string;
  /** What the user wrote, which a follow-up would begin with. */
  goal?: string;
  more?: Fix[];
}

export function commandFix(title: string, name: string, argument?: unknown): Fix {
  return { title, act: () => vscode.commands.executeCommand(`agentBridge.${name}`, argument) };
}

/** An option goes by its button's name, and the run to follow up is not an option at all. */
export function failureInWords(error: unknown): string {
  return messageOf(error, ({ option, value }) =>
    option === "from" && value
      ? `run ${value}`
      : asLabel({ option, value: value === "false" ? undefined : value }),
  );
}

/** With a button the editor shows the whole message, and not only its first line. */
export async function offerFixes(error: unknown, { opening, goal, more = [] }: Circumstances) {
  const id = mentionsOf(error).find(({ option }) => option === "from")?.value;
  const fixes = [
    ...(id ? [commandFix("Follow Up…", "followUp", { run: { id }, goal })] : []),
    ...more,
  ];
  const message = notice(`${opening ?? ""} ${failureInWords(error)}`);
  await (await vscode.window.showErrorMessage(message, ...fixes))?.act();
}
