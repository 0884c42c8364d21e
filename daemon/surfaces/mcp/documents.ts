import { collaborationMethods as methods } from "../../protocol/collaboration-api";
import type { DaemonAccess } from "./daemon-access";
import { approvalOf } from "./standing";

export function uriOf(id: string, document: string): string {
  return `agent-bridge://collaborations/${id}/${document}`;
}

export function readResult(daemon: DaemonAccess, id: string) {
  return daemon.use(async (client) => {
    const artifact = await client.call(methods.artifact, { id });
    const run = await client.call(methods.summary, { id });
    // By the artifact's own status: the run may have completed since that text was read.
    const approval = approvalOf({ ...run, status: artifact.status });
    return { ...approval, cause: run.cause, caveats: run.caveats, ...artifact };
  });
}

export function readDraft(daemon: DaemonAccess, id: string, version: number | undefined) {
  return daemon.use(async (client) => {
    const run = await client.call(methods.summary, { id });
    const draft = await client.call(methods.draft, { id, version });
    const superseded = {
      approved: false,
      outcome: `NOT APPROVED: version ${run.draftVersion} replaced this one.`,
    };
    const approval = draft.version < run.draftVersion ? superseded : approvalOf(run);
    return { ...approval, id: run.id, ...draft };
  });
}
