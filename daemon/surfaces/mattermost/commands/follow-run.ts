// What the commands that start a collaboration share.
import type { Summary } from "../../../protocol/collaboration";
import { BridgeError } from "../../../protocol/errors";
import type { CommandContext } from "../context";
import { code } from "../text/format";
import type { Place } from "../threads";
import type { ChatRequest } from "./command";

export function requireNoRun({ follower }: CommandContext, { place }: ChatRequest): void {
  if (!follower.followedIn(place?.rootId)) return;
  const advice = "End it with `!collab cancel`, or start the new one in another thread.";
  throw new BridgeError("conflict", `This thread already follows a collaboration. ${advice}`);
}

/** `isAnother`: the run takes over the main box that it was started in. Resolves to the reply. */
export async function followRun(
  { runs, store, threads, follower }: CommandContext,
  run: Summary,
  { place, key, isAnother }: { place: Place; key: string; isAnother?: boolean },
): Promise<string | undefined> {
  if (follower.placeOf(run.id) && runs.idempotencyKeyOf(run.id) !== key) {
    return `This content has had that review, ${code(run.id)}, and its result is in its own thread. To have it read again, add \`--fresh\`.`;
  }
  await store.write(() => {
    if (isAnother) threads.startAnother(place);
    follower.follow(run, place, key);
  });
  return undefined;
}
