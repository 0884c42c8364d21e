import { redact, secretValues } from "../../../host/secrets";
import { counted } from "../../../present/wording";
import { IN_TERMINAL_NOTICE, type ThreadTurn } from "../../../protocol/conversation";
import type { ThreadEvent } from "../../../protocol/conversation-api";
import type { Context } from "../context";
import type { Place } from "../threads";
import { paragraphs, quoted } from "../text/format";
import { placeOfOrigin } from "./turn-replies";

const SHOWN_EXCHANGES = 3;
const SHOWN_CHARS = 1500;
const TURNS_SEARCHED = 500;

/** It was not typed for a chat, so what looks like a key is hidden. */
export function exchangeText({ text, agent, answer }: ThreadTurn, maxChars = SHOWN_CHARS): string {
  const shown = (said: string) => {
    const safe = redact(said, secretValues(process.env));
    return quoted(safe.length > maxChars ? `${safe.slice(0, maxChars)}…` : safe);
  };
  return paragraphs(`**You:**\n${shown(text)}`, answer && `**${agent}:**\n${shown(answer)}`);
}

/** Tells a chat thread why its posts wait for a terminal, and afterwards what was said there. */
export function postTerminalNews(context: Context): void {
  const { conversations, outbox } = context;
  conversations.observe((thread, event) => {
    if (event.type === "terminal_closed") postExchanges(context, thread, event);
    if (event.type !== "notice" || event.text !== IN_TERMINAL_NOTICE) return;
    const to = placeOfOrigin(conversations.turn({ turn: event.turnId }).origin);
    const text = `:desktop_computer: ${event.text} \`!terminal close\` ends it from here.`;
    if (to) outbox.queue({ key: `turn:${event.turnId}:terminal`, to, text });
  });
}

function postExchanges(
  context: Context,
  thread: string,
  { loan, turns: ids, problem }: Extract<ThreadEvent, { type: "terminal_closed" }>,
): void {
  const { conversations, outbox } = context;
  const to = placeOf(context, thread);
  if (!to || (ids.length === 0 && problem === undefined)) return;
  const turns = ids.map((turn) => conversations.turn({ turn }));
  const shown = turns.slice(-SHOWN_EXCHANGES).map((turn) => exchangeText(turn));
  const whole = turns.map((turn) => exchangeText(turn, Infinity)).join("\n\n");
  const isCut = whole !== shown.join("\n\n");
  const text = paragraphs(
    problem === undefined
      ? `:desktop_computer: Back from the terminal, after ${counted(turns.length, "request")}.`
      : `:warning: ${problem}`,
    isCut && "This is only a part. Read the rest in terminal.md.",
    ...turns.flatMap((turn) => turn.notices),
    ...shown,
  );
  const files = isCut ? [{ name: "terminal.md", content: whole }] : [];
  outbox.queue({ key: `terminal:${loan}`, to, text, files });
}

/** Where the conversation last went on or, if it has had no post yet, where it was joined. */
function placeOf({ conversations, threads }: Context, thread: string): Place | undefined {
  const joined = threads.latestOf(thread);
  if (!joined) return undefined;
  const { turns } = conversations.get({ thread, limit: TURNS_SEARCHED });
  const places = turns.flatMap(({ origin }) => placeOfOrigin(origin) ?? []);
  return places.at(-1) ?? { channelId: joined.channelId, rootId: joined.rootId };
}
