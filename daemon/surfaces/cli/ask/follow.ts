import type { DaemonClient } from "../../../client/client";
import { lookUntil } from "../../../client/following";
import { ensureDaemon } from "../../../client/launcher";
import { RestartBudget } from "../../../client/restart-budget";
import { resolvePaths } from "../../../host/paths";
import { shellWord } from "../../../host/shell-word";
import { wasStoppedDeliberately } from "../../../host/state-folder";
import { limitOf } from "../../../present/holds";
import { excerpt } from "../../../present/plain-text";
import { hasEnded } from "../../../present/states";
import { IN_TERMINAL_NOTICE, type ThreadTurn } from "../../../protocol/conversation";
import { conversationMethods } from "../../../protocol/conversation-api";
import { BridgeError } from "../../../protocol/errors";
import type { TurnEvent } from "../../../protocol/turn";
import { EXIT } from "../command";
import type { Output } from "../output";
import { limitLines } from "../render/thread";
import { Prompter } from "./prompter";

const MAX_PROGRESS_CHARACTERS = 200;

/** Queues a turn with `send`, stays with it until it ends, also across a crash, and prints its outcome. */
export async function followTurn(
  client: DaemonClient,
  output: Output,
  threadName: string,
  send: () => Promise<ThreadTurn>,
): Promise<void> {
  const subject = threadName.trim().normalize();
  const subscribeToProgress = (daemon: DaemonClient) =>
    daemon.subscribe({ topic: "thread", subject }, (event) => {
      if (event.topic !== "thread" || event.payload.type !== "stream") return;
      const { turnId, event: streamed } = event.payload;
      const showIfOurs = ({ id }: ThreadTurn) => {
        if (id === turnId) showProgress(streamed, output);
      };
      sent.then(showIfOurs, () => undefined);
    });
  // Asked for first, since a warm agent makes progress before the turn's id is known here.
  const sent: Promise<ThreadTurn> = subscribeToProgress(client).then(send);
  let connected = Promise.resolve(client);
  // Only once, so that a second Ctrl-C ends this process as usual.
  const stop = () => {
    process.exitCode = EXIT.interrupted;
    output.warn(["Stopping the turn. Press Ctrl-C again to leave without waiting."]);
    Promise.all([connected, sent])
      .then(([daemon, { thread, id }]) =>
        daemon.call(conversationMethods.stop, { thread, turn: id }),
      )
      // Whatever makes this fail also ends the wait below, which reports it.
      .catch(() => undefined);
  };
  process.once("SIGINT", stop);
  try {
    const turn = await sent;
    output.warn([`Thread ${turn.thread}: ${turn.agent} in ${turn.cwd}`]);
    const paths = resolvePaths();
    const restarts = new RestartBudget();
    const shown = { notices: 0, queued: false, limit: 0 };
    for (;;) {
      try {
        printOutcome(await untilEnded(await connected, output, turn, shown), output);
        return;
      } catch (error) {
        if (!(error instanceof BridgeError) || error.code !== "daemon_unavailable") throw error;
        if (wasStoppedDeliberately(paths) || process.exitCode === EXIT.interrupted)
          lostContact(turn);
      }
      output.warn(["The daemon has ended. Starting it again."]);
      restarts.spend();
      connected = ensureDaemon(paths);
      // If this daemon is lost too, the next wait says so.
      await subscribeToProgress(await connected).catch(() => undefined);
    }
  } finally {
    process.off("SIGINT", stop);
    (await connected.catch(() => undefined))?.close();
  }
}

/** Events only say when to look: what is shown comes from the stored turn, and so appears once. */
async function untilEnded(
  client: DaemonClient,
  output: Output,
  { id, thread }: ThreadTurn,
  shown: { notices: number; queued: boolean; limit: number },
) {
  const prompter = new Prompter(client, output);
  try {
    return await lookUntil(client, { topic: "thread", subject: thread }, async () => {
      const turn = await client.call(conversationMethods.turn, { turn: id });
      output.warn(turn.notices.slice(shown.notices));
      shown.notices = turn.notices.length;
      if (hasEnded(turn.status)) return turn;
      const isHeld = turn.failure !== null || turn.notices.includes(IN_TERMINAL_NOTICE);
      if (turn.status === "queued" && !isHeld && !shown.queued) {
        output.warn(["Waiting for the thread's earlier turns."]);
        shown.queued = true;
      }
      const { inquiries, holds } = await client.call(conversationMethods.get, { thread, limit: 0 });
      const limit = limitOf({ holds });
      if (limit && limit.since !== shown.limit) {
        output.warn([...limitLines(thread, limit), "Ctrl-C drops this request."]);
        shown.limit = limit.since;
      }
      prompter.update(inquiries.filter(({ turnId }) => turnId === id));
      return undefined;
    });
  } finally {
    prompter.update([]);
  }
}

function showProgress(event: TurnEvent, output: Output): void {
  if (event.type !== "progress" || event.kind === "thinking") return;
  output.warn([`· ${excerpt(event.text, MAX_PROGRESS_CHARACTERS)}`]);
}

function lostContact({ thread }: ThreadTurn): never {
  throw new BridgeError(
    "daemon_unavailable",
    "The daemon went away before the turn's outcome arrived. The request is stored.\n" +
      `See what became of it: agent-bridge thread show ${shellWord(thread)}`,
  );
}

function printOutcome(turn: ThreadTurn, output: Output): void {
  output.report(turn, []);
  if (turn.answer) output.document(`${turn.answer.trimEnd()}\n`);
  output.warn(turn.artifacts.map((file) => `File: ${file.path}`));
  if (turn.status === "completed") {
    process.exitCode = EXIT.ok;
    return;
  }
  process.exitCode ??= EXIT.failure;
  output.warn([
    `error: ${turn.failure?.message ?? `The turn was ${turn.status.replace("_", " ")}.`}`,
    `To run it again: agent-bridge thread retry ${shellWord(turn.thread)} ${turn.id}`,
  ]);
}
