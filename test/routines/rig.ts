import { expect } from "vitest";
import type { DaemonClient } from "../../daemon/client/client";
import type { Receipt } from "../../daemon/protocol/routine";
import { routineMethods } from "../../daemon/protocol/routine-api";
import { eventually } from "../support/daemon";
import type { ChatRig } from "../support/mattermost/rig";

export const DELIVERED = { delivery: { state: "delivered" } };

export function addRoutine(client: DaemonClient, name: string, task: object, more: object = {}) {
  const request = {
    name,
    schedule: { everyMs: 3_600_000 },
    task: { kind: "agent", ...task },
    ...more,
  };
  return client.call(routineMethods.add, request as any);
}

/** Adds one whose only slot comes by the real clock, as soon as a busy machine allows. */
export function addDueRoutine(client: DaemonClient, name: string, task: object, more: object = {}) {
  return eventually(() => {
    const schedule = { at: new Date(Date.now() + 1200).toISOString() };
    return addRoutine(client, name, task, { schedule, ...more });
  });
}

export async function receiptsOf(client: DaemonClient, name: string): Promise<Receipt[]> {
  return (await client.call(routineMethods.runs, { name })).receipts;
}

/** Waits until its newest receipt matches. */
export function receiptLike(client: DaemonClient, name: string, match: object): Promise<Receipt> {
  return eventually(async () => {
    const [receipt] = await receiptsOf(client, name);
    expect(receipt).toMatchObject(match);
    return receipt;
  });
}

export async function runUntil(client: DaemonClient, name: string, match: object) {
  await client.call(routineMethods.run, { name });
  return receiptLike(client, name, match);
}

/** Runs it until that outcome is reported in chat, and gives the post. */
export async function deliveredPost({ client, server }: ChatRig, name: string, outcome: string) {
  const { delivery } = await runUntil(client, name, { outcome, ...DELIVERED });
  return server.posts.get(delivery.postId!)!;
}
