import type { CommandTable } from "../commands/table";
import type { Context } from "../context";
import type { OpenItem } from "./inbox";
import { withOtherWords } from "./quotations";

const STOP = "Reply `!stop` to stop it.";

/** Carries an edit or a deletion over to its post's turn. Resolves to what the user is told. */
export async function applyCorrection(
  { conversations, threads }: Context,
  commands: CommandTable,
  { rootId, content: { text, corrects } }: OpenItem,
): Promise<string | undefined> {
  // A thread goes with its root, so there is nowhere to say anything.
  if (!corrects || (corrects.isDeleted && corrects.postId === rootId)) return undefined;
  const turn = conversations.turnOfRequest(
    threads.conversationOf(rootId),
    `post:${corrects.postId}`,
  );
  if (!turn) return undefined;
  const isUnderWay = () =>
    ["queued", "running"].includes(conversations.turn({ turn: turn.id }).status);

  if (corrects.isDeleted) {
    if (await conversations.amend(turn.id, null)) return undefined;
    return isUnderWay() ? `The post that you deleted had already started. ${STOP}` : undefined;
  }
  const call = commands.read(text);
  const edited = withOtherWords(turn.text, call?.args ?? text);
  if (edited === turn.text) return undefined;

  const isPlain = !call && text !== "" && turn.goalBudget === null;
  if (await conversations.amend(turn.id, isPlain ? edited : null)) {
    return isPlain ? undefined : "The post that you edited will not run. Send it again.";
  }
  const stop = isUnderWay() ? ` ${STOP}` : "";
  return `The agent got that post as it was before your edit. Send the correction as a new post.${stop}`;
}
