import * as vscode from "vscode";
import { isInside } from "../../daemon/host/locations";
import { excerpt } from "../../daemon/present/plain-text";
import { outcomeInWords } from "../../daemon/present/routine-wording";
import { isOpen } from "../../daemon/present/states";
import type { Receipt } from "../../daemon/protocol/routine";
import type { DaemonLink } from "../daemon/link";
import { notify } from "../ui/prompts";
import { workspacePaths } from "../ui/workspace";
import { receiptButton, SHOW_ROUTINES } from "./needs";
import type { NeedsWatcher } from "./watcher";

const QUOTED_CHARACTERS = 200;

/**
 * Silence refuses a thread's request, so each is told once in the window of its folder, and in any
 * window that the user turns to while it waits.
 */
export function notifyOfThreads(
  needs: NeedsWatcher,
  isInSight: (thread: string) => boolean,
): vscode.Disposable {
  const told = new Set<string>();

  function announce(): void {
    for (const { key, thread, text, button } of needs.current) {
      if (!thread || told.has(key)) continue;
      const isHere = workspacePaths().some((folder) => isInside(thread.cwd, folder));
      if (!isHere && !vscode.window.state.focused) continue;
      told.add(key);
      if (isInSight(thread.name)) continue;
      const message = `An agent is waiting for you: ${excerpt(text, QUOTED_CHARACTERS)}`;
      void notify("needsYou", message, [button]);
    }
  }

  return vscode.Disposable.from(
    needs.onDidChange(announce),
    vscode.window.onDidChangeWindowState(announce),
  );
}

/** In the window that is in use. A routine's collaboration is announced as any other is. */
export function notifyOfRoutines(link: DaemonLink): vscode.Disposable {
  // A receipt changes again when its result is delivered.
  const lastTold = new Map<string, string>();
  return link.onEvent(({ topic, payload }) => {
    if (topic !== "routine" || payload.type !== "receipt" || !isNews(payload.receipt)) return;
    const { id, routine, outcome, summary } = payload.receipt;
    if (lastTold.get(routine) === id) return;
    lastTold.set(routine, id);
    if (!vscode.window.state.focused) return;
    const gist = excerpt(summary ?? "", QUOTED_CHARACTERS);
    void notify(
      outcome === "completed" ? "finished" : "needsYou",
      `Routine ${routine}: ${outcomeInWords(outcome)}. ${gist}`,
      [receiptButton(payload.receipt) ?? SHOW_ROUTINES],
    );
  });
}

function isNews({ outcome, collaboration }: Receipt): boolean {
  const isSilent = ["quiet", "skipped", "stopped"].includes(outcome);
  return collaboration === null && !isOpen(outcome) && !isSilent;
}
