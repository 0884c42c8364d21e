import * as vscode from "vscode";
import type { CommandRun } from "../../daemon/protocol/coding";
import { codingMethods } from "../../daemon/protocol/coding-api";
import { plainText } from "../../daemon/protocol/plain-text";
import { duration } from "../../daemon/protocol/wording";
import type { Details } from "../collaborations/details";
import type { Caller } from "../daemon-link";
import { provideLiveText, uriOf } from "../text-documents";

const SCHEME = "agent-bridge-output";

export function commandStanding({ outcome, durationMs, sandbox }: CommandRun): string {
  const words = outcome === "no_tests" ? "found no tests" : outcome.replace("_", " ");
  const parts = [
    words,
    outcome !== "running" && duration(durationMs),
    sandbox === "none" && "no sandbox",
  ];
  return parts.filter(Boolean).join(" · ");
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
