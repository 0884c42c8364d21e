import { expect } from "vitest";
import type { DaemonClient } from "../../daemon/client/client";
import { hasEnded } from "../../daemon/present/states";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { eventually } from "../support/daemon";

export function turnEnded(client: DaemonClient, { id }: { id: string }) {
  return eventually(async () => {
    const turn = await client.call(conversationMethods.turn, { turn: id });
    expect(hasEnded(turn.status), `turn ${id} is ${turn.status}`).toBe(true);
    return turn;
  });
}

/** Runs a turn to its end, and gives each request that answer. */
export async function converse(client: DaemonClient, agent: string, answer: string) {
  const { id, thread } = await client.call(conversationMethods.send, {
    thread: answer === "no" ? "refusing" : "allowing",
    agent,
    text: "Go.",
  });
  const turn = await eventually(async () => {
    const { inquiries } = await client.call(conversationMethods.get, { thread });
    for (const { id: inquiry } of inquiries) {
      await client.call(conversationMethods.answer, { inquiry, answer });
    }
    const now = await client.call(conversationMethods.turn, { turn: id });
    expect(hasEnded(now.status)).toBe(true);
    return now;
  });
  expect(turn).toMatchObject({ status: "completed", answer: "Done." });
}
