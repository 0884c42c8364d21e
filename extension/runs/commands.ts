import * as vscode from "vscode";
import { ACTIONS } from "../../daemon/present/actions";
import { hasResult } from "../../daemon/present/run";
import { actorName, counted, SCRIPTED_NOTICE } from "../../daemon/present/wording";
import type { Summary } from "../../daemon/protocol/collaboration";
import {
  collaborationMethods,
  type Control,
  CONTROLS,
} from "../../daemon/protocol/collaboration-api";
import { BridgeError } from "../../daemon/protocol/errors";
import type { ParamsOf } from "../../daemon/protocol/method";
import type { DaemonLink } from "../daemon/link";
import type { Commands } from "../ui/commands";
import { confirm, showPicker, tell, whileBusy } from "../ui/prompts";
import { label } from "../ui/text";
import { onRow } from "../ui/tree";
import { workspaceFolders } from "../ui/workspace";
import type { Details } from "./details";
import { openResult, openVersionDiff } from "./documents";
import { askForFilter } from "./filter";
import { choiceFor, onRun } from "./pick-run";
import type { EvidenceNode, VersionNode } from "./record-rows";
import { runTitle } from "./title";
import type { CollaborationsView } from "./view";

/** Those that add runs to the list, or narrow it. */
export function listCommands(link: DaemonLink, view: CollaborationsView): Commands {
  async function runDemo(mode: ParamsOf<typeof collaborationMethods.demo>["mode"]): Promise<void> {
    const run = await whileBusy("collaborations", async () => {
      await link.ensureRunning();
      return link.call(collaborationMethods.demo, { mode, workspace: workspaceFolders()[0] });
    });
    await view.follow(run);
  }

  return {
    runDemo: () => runDemo("report"),
    runCodingDemo: () => runDemo("collaborative_coding"),
    async filter() {
      const filter = await askForFilter(link, view.list.filter);
      if (filter) await view.filterBy(filter);
    },
    clearFilter: () => view.filterBy({}),
  };
}

export function controlCommands(link: DaemonLink): Commands {
  function control(name: Control) {
    const { title, confirmation } = ACTIONS[name];
    return onRun(link, choiceFor(name), async (run) => {
      const detail = `${runTitle(run)}\n\n${confirmation ?? ""}`;
      const question = `${title} this collaboration?`;
      if (confirmation && !(await confirm(question, detail, `${title} Collaboration`))) return;
      await whileBusy("collaborations", () =>
        link.call(collaborationMethods[name], { id: run.id }),
      );
    });
  }

  async function verify({ id }: Summary): Promise<void> {
    const { ok, checks, note, scripted } = await whileBusy("collaborations", () =>
      link.call(collaborationMethods.verify, { id }),
    );
    if (!ok) {
      const failures = checks.filter(({ passed }) => !passed).map(({ detail }) => detail);
      throw new BridgeError("conflict", `NOT VERIFIED. ${failures.join(" ")}`);
    }
    const parts = [
      `Verified: ${counted(checks.length, "check")} passed.`,
      note,
      scripted && SCRIPTED_NOTICE,
    ];
    tell(parts.filter(Boolean).join(" "));
  }

  return {
    ...Object.fromEntries(CONTROLS.map((name) => [name, control(name)])),
    verify: onRun(link, { ...choiceFor("followUp"), title: "Verify" }, verify),
  };
}

export function readingCommands(link: DaemonLink, details: Details): Commands {
  async function compareVersion({ run, version }: VersionNode): Promise<void> {
    const choices = (await details.of(run.id)).versions
      .filter((other) => other.version !== version)
      .map((other) => ({
        label: `v${other.version}`,
        description: label(`${actorName(run, other.author)}: ${other.reason}`),
        version: other.version,
      }));
    const other = await showPicker(choices.toReversed(), {
      title: `Compare v${version} With`,
    });
    if (!other) return;
    await openVersionDiff(run, Math.min(version, other.version), Math.max(version, other.version));
  }

  const none = "No collaboration has a draft yet. Try Run Demo.";
  return {
    openResult: onRun(link, { title: "Open Result", fits: hasResult, none }, ({ id }) =>
      openResult(link, id),
    ),
    openVersion: async ({ id, version }: { id: string; version: number }) =>
      openVersionDiff(await details.of(id), version - 1, version),
    compareVersion: onRow(compareVersion),
    openSource: onRow(({ source }: EvidenceNode) =>
      vscode.env.openExternal(vscode.Uri.parse(source, true)),
    ),
  };
}
