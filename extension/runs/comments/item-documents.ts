import type * as vscode from "vscode";
import { plainText } from "../../../daemon/present/plain-text";
import type { LedgerItem } from "../../../daemon/protocol/collaboration";
import { BridgeError } from "../../../daemon/protocol/errors";
import { provideLiveText, uriOf } from "../../ui/text-documents";
import type { Details } from "../details";
import { kindName } from "./items";

export const ITEM_SCHEME = "agent-bridge-item";

/** The whole text of an item that is not about a line, to hang its thread on. */
export function itemUri(id: string, item: LedgerItem): vscode.Uri {
  return uriOf(ITEM_SCHEME, `${id}/${item.id} ${kindName(item)}.md`, { id, item: item.id });
}

export function provideItems(details: Details): vscode.Disposable {
  return provideLiveText(ITEM_SCHEME, details.onDidChange, async (address) => {
    const { ledger } = await details.of(address.id ?? "");
    const item = ledger.find(({ id }) => id === address.item);
    if (!item) throw new BridgeError("not_found", "That run has no such item.");
    const { text, anchor } = item;
    const place = anchor?.file
      ? `In ${anchor.file.path}, line ${anchor.line}:\n${anchor.quote}\n\n`
      : "";
    return plainText(place + text);
  });
}
