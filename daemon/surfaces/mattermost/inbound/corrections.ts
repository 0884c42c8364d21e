// What an edit or a deletion does to the work that its post began.
import { hasEnded } from "../../../present/states";
import type { ThreadTurn } from "../../../protocol/conversation";
import type { Context } from "../context";
import { placeOfOrigin } from "../outbound/turn-replies";
import { isAside } from "./addressing";
import type { Parts } from "./dispatcher";
import type { OpenItem } from "./inbox";
import { withOtherWords } from "./quotations";

const STOP = "Reply `!stop` to stop it.";
const STARTED = `The post that you deleted had already started. ${STOP}`;
const SEND_AGAIN = "as it was before your edit. Send the correction as a new post.";

/** Resolves to what the user is told. */
export async function applyCorrection(
  context: Context,
  { commands, follower }: Parts,
  { rootId, content }: OpenItem,
): Promise<string | undefined> {
  const { conversations, threads } = context;
  const { text, corrects } = content;
  if (!corrects) return undefined;
  if (corrects.isDeleted && corrects.postId === rootId) {
    // A thread goes with its root, so there is nowhere to say anything.
    await abandonThread(context, rootId, "was deleted");
    return undefined;
  }
  const key = `post:${corrects.postId}`;
  const call = commands.read(text);
  const turn = conversations.turnOfRequest(threads.conversationOf(rootId), key);
  if (!turn) {
    const run = follower.followedIn(rootId);
    if (!run || !corrects.wasTaken || (call && run.requestKey !== key)) return undefined;
    return corrects.isDeleted ? STARTED : `The agents got that post ${SEND_AGAIN} ${STOP}`;
  }
  const isUnderWay = () => !hasEnded(conversations.turn({ turn: turn.id }).status);

  if (corrects.isDeleted) {
    if (await conversations.amend(turn.id, null)) return undefined;
    return isUnderWay() ? STARTED : undefined;
  }
  const edited = withOtherWords(turn.text, call?.args ?? text);
  if (edited === turn.text) return undefined;

  const isPlain =
    !call &&
    text !== "" &&
    turn.goalBudget === null &&
    turn.command === undefined &&
    !(await isAside(context, content));
  if (await conversations.amend(turn.id, isPlain ? edited : null)) {
    return isPlain ? undefined : "The post that you edited will not run. Send it again.";
  }
  return `The agent got that post ${SEND_AGAIN}${isUnderWay() ? ` ${STOP}` : ""}`;
}

/** Nobody could see or stop a turn in a thread that is gone. Its conversation may have other threads. */
export async function abandonThread(context: Context, rootId: string, reason: string) {
  const { conversations, problems } = context;
  const turns = unfinishedTurns(context).filter(
    ({ origin }) => placeOfOrigin(origin)?.rootId === rootId,
  );
  // The last first, so that none starts because the one before it has stopped.
  for (const { id, thread } of turns.toReversed()) {
    if (!(await conversations.amend(id, null))) await conversations.stop({ thread, turn: id });
  }
  if (turns.length > 0) problems.report(`Thread ${rootId} ${reason}, so its turns were stopped.`);
}

/** Those that came from Mattermost, oldest first. */
export function unfinishedTurns({ conversations }: Context): ThreadTurn[] {
  return conversations.unfinished().filter(({ origin }) => placeOfOrigin(origin));
}
