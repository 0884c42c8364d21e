import * as vscode from "vscode";
import { BridgeError } from "../../../daemon/protocol/errors";
import type { Commands } from "../../ui/commands";
import type { Details } from "../details";
import type { Comparisons } from "./comparisons";
import { openFileDiff } from "./diffs";
import { CODE_SCHEME, codeAddressOf } from "./files";
import type { FileNode } from "./rows";
import type { Sighting } from "./viewed";

type Clicked = FileNode | vscode.Uri | undefined;

/** They act on a file's row or, from a diff's title and the palette, on the diff in front. */
export function viewedCommands(details: Details, comparisons: Comparisons): Commands {
  const { viewed } = comparisons;

  async function sightingOf(clicked: Clicked): Promise<Sighting> {
    if (clicked && "sighting" in clicked) return clicked.sighting;
    const uri = clicked ?? uriInFront();
    if (uri?.scheme === CODE_SCHEME) {
      const { id, side, path } = codeAddressOf(uri);
      const { files, toCommit } = await comparisons.between(id, "base", side);
      const file = files.find((each) => each.path === path);
      if (file) return { id, side, commit: toCommit, file };
    }
    throw new BridgeError("not_found", "Open the diff of a file that a run has changed first.");
  }

  return {
    markViewed: async (clicked: Clicked) => viewed.set(await sightingOf(clicked), true),
    markNotViewed: async (clicked: Clicked) => viewed.set(await sightingOf(clicked), false),

    async markViewedAndNext(clicked: Clicked) {
      const sighting = await sightingOf(clicked);
      await viewed.set(sighting, true);
      const { id, side } = sighting;
      const { files } = await comparisons.between(id, "base", side);
      const at = files.findIndex(({ path }) => path === sighting.file.path);
      const next = [...files.slice(at + 1), ...files.slice(0, at + 1)].find(
        (file) => viewed.stateOf(id, side, file) !== "viewed",
      );
      if (next) await openFileDiff({ run: await details.of(id), from: "base", to: side }, next);
      else void vscode.window.showInformationMessage("You have viewed every changed file.");
    },
  };
}

function uriInFront(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  if (input instanceof vscode.TabInputTextDiff) return input.modified;
  if (input instanceof vscode.TabInputCustom) return input.uri;
  return vscode.window.activeTextEditor?.document.uri;
}
