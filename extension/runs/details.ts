import type { Detail } from "../../daemon/protocol/collaboration";
import {
  type CollaborationEvent,
  collaborationMethods,
} from "../../daemon/protocol/collaboration-api";
import type { DaemonLink } from "../daemon/link";
import { RunCache } from "./run-cache";

export function changesRecord({ type }: CollaborationEvent): boolean {
  return !["stream", "tree_changed", "output"].includes(type);
}

/** Runs in full, shared by the tree, the documents and the comments. */
export class Details extends RunCache<Detail> {
  constructor(private readonly link: DaemonLink) {
    super(link, changesRecord);
  }

  of(id: string): Promise<Detail> {
    return this.remember(id, "", () => this.link.call(collaborationMethods.get, { id }));
  }
}
