// A turn that meets a usage limit goes back to the head of its queue. All inside `store.write`.
import { afterLimit } from "../host/limit-wait";
import { limitOf } from "../present/holds";
import type { LimitHold } from "../protocol/conversation";
import type { Failure } from "../protocol/turn";
import type { Context } from "./context";
import type { Records, ThreadRecord, TurnRecord } from "./records";

export function holdAtLimit(context: Context, turn: TurnRecord, failure: Failure): void {
  const { records, agents, clock } = context;
  const { id, agent, model } = turn;
  const thread = records.thread(turn.thread);
  const now = clock.now();
  const since = Math.min(limitOf(thread)?.since ?? now, now);
  const hold: LimitHold = {
    reason: "usage_limit",
    turn: id,
    agent,
    model,
    since,
    triedAt: now,
    ...afterLimit(failure.resetsAt, since, now),
    otherAgent: [thread.agent, ...agents.names()].find((name) => name !== agent) ?? null,
  };
  records.turns.update({ id }, { status: "queued", failure });
  records.hold(thread.name, hold);
  records.announce(thread.name, { type: "turn_held", turnId: id, hold });
}

/** If the thread now has another agent or model, that one takes over the work which is held. */
export function passOnHeldWork(records: Records, thread: ThreadRecord): void {
  const { name, agent, model } = thread;
  const limit = limitOf(records.thread(name));
  if (!limit || (limit.agent === agent && limit.model === model)) return;
  for (const { id, cwd } of records.turns.all({
    thread: name,
    status: "queued",
    agent: limit.agent,
  })) {
    // Work meant for a directory that the user named never moves elsewhere by itself.
    records.turns.update({ id }, { agent, model, cwd: thread.cwdChosen ? cwd : thread.cwd });
  }
  records.release(name, "usage_limit");
}

/** With the words that were steered into its earlier attempt, which another agent has not heard. */
export function withSteering(records: Records, turn: TurnRecord): TurnRecord {
  const steering = records.turns.all({ thread: turn.thread, status: "merged", steers: turn.id });
  return { ...turn, text: [turn, ...steering].map(({ text }) => text).join("\n\n") };
}
