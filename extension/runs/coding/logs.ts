import * as vscode from "vscode";
import { outcomeInWords } from "../../../daemon/present/coding-wording";
import { plainText } from "../../../daemon/present/plain-text";
import { duration } from "../../../daemon/present/wording";
import type { CommandRun } from "../../../daemon/protocol/coding";
import { codingMethods } from "../../../daemon/protocol/coding-api";
import type { Caller } from "../../daemon/link";
import { joined } from "../../ui/text";
import { provideLiveText, uriOf } from "../../ui/text-documents";
import type { Details } from "../details";

const SCHEME = "agent-bridge-output";

export function commandStanding(run: CommandRun): string {
  const { outcome, durationMs, sandbox } = run;
  const time = outcome !== "running" && duration(durationMs);
  return joined(outcomeInWords(run), time, sandbox === "none" && "no sandbox");
}

export function provideLogs(daemon: Caller, details: Details): vscode.Disposable {
  return provideLiveText(SCHEME, details.onDidChange, async ({ id = "", run }) => {
    const command = (await details.of(id)).code?.runs.find((each) => each.id === Number(run));
    const { path, tail } = await daemon.call(codingMethods.log, { id, run: Number(run) });
    const heading = command ? [`$ ${command.command}`, commandStanding(command)] : [];
    return plainText([...heading, `The whole log: ${path}`, "", tail].join("\n"));
  });
}

export async function openLog({ id, run }: { id: string; run: number }): Promise<void> {
  const uri = uriOf(SCHEME, `${id}/run ${run}.log`, { id, run: String(run) });
  await vscode.window.showTextDocument(uri);
}
