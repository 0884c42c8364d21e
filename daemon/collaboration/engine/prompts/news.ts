import { sha256 } from "../../../host/sha256";
import type { Actor, Decision, LedgerItem, Seat } from "../../../protocol/collaboration";
import { snapshotNews } from "../snapshot/describe";
import { wordsOfUser } from "../state/ledger";
import { otherSeat, type State } from "../state/records";
import { fenced, quoted } from "../text";
import {
  describeAddedFiles,
  describeDecision,
  describeEvidence,
  describeItem,
  describeMessage,
} from "./describe";

/** One piece of the record as a seat is shown it. When it changes, its key does, and it is news again. */
export interface News {
  key: string;
  text: string;
  /** Who changed it last, and so need not be told. */
  from: Actor;
  /** The draft should not go to review before its author has had a turn with this. */
  needsTurn: boolean;
}

/** The state without what is sealed: during the analysis, all that the other seat has added in it. */
export function visibleTo(state: State, seat: Seat): State {
  if (state.run.phase !== "analysis") return state;
  const peer = otherSeat(seat);
  const ledger = state.ledger.filter((item) => item.raisedBy !== peer || item.status !== "open");
  return {
    ...state,
    ledger,
    messages: state.messages.filter(({ author, phase }) => author !== peer || phase !== "analysis"),
    evidence: state.evidence.filter(({ addedBy }) => addedBy !== peer),
  };
}

function news(text: string, from: Actor, needsTurn = false): News {
  return { key: sha256(text).slice(0, 16), text, from, needsTurn };
}

function lastActor(item: LedgerItem): Actor {
  return item.closedBy ?? item.responses.at(-1)?.by ?? item.raisedBy;
}

export function itemNews({ mode }: State, item: LedgerItem, seat: Seat): News {
  const needsTurn = wordsOfUser(item).length > 0 || mode.needsTurn?.(item);
  return news(describeItem(item, seat), lastActor(item), needsTurn);
}

function allNews(state: State, seat: Seat): News[] {
  // What a consent calls for comes as a to-do of the gate.
  const isConsent = ({ item }: Decision) =>
    state.code?.consents.some((consent) => consent.item === item);
  const visible = visibleTo(state, seat);
  const { messages, evidence, ledger, decisions, verdicts } = visible;
  const pieces = [
    ...(state.snapshot ? snapshotNews(state.snapshot) : []).map((text) => news(text, "bridge")),
    ...(state.mode.news?.(state, seat) ?? []).map((text) => news(text, "bridge")),
    ...messages.map((message) => {
      const needsTurn = message.author === "user" || message.replyTo !== null;
      return news(describeMessage(message, seat), message.author, needsTurn);
    }),
    ...evidence.map((piece) =>
      news(describeEvidence(piece, seat), piece.check?.by ?? piece.addedBy),
    ),
    ...ledger.map((item) => itemNews(state, item, seat)),
    ...describeAddedFiles(visible).map((text) => news(text, "bridge")),
    ...decisions
      .filter(({ by, item }) => by === "user" || item === null)
      .map((decision) =>
        news(
          describeDecision(decision, seat),
          decision.by,
          decision.by === "user" && !isConsent(decision),
        ),
      ),
    ...verdicts
      .filter((verdict) => verdict.seat !== seat && verdict.round <= state.run.spent.rounds)
      .map(({ seat: from, version, verdict, summary }) =>
        news(`Your peer's verdict on version ${version}: ${verdict}. ${quoted(summary)}`, from),
      ),
  ];
  const draft = draftNews(state);
  return draft ? [...pieces, draft] : pieces;
}

export function unseenNews(state: State, seat: Seat): News[] {
  const seen = new Set(state.seats[seat].seen);
  return allNews(state, seat).filter(({ key }) => !seen.has(key));
}

export function hasNewsToActOn(state: State, seat: Seat): boolean {
  return unseenNews(state, seat).some(({ needsTurn }) => needsTurn);
}

export function ownNewsKeys(state: State, seat: Seat): string[] {
  const own = allNews(state, seat).filter(({ from }) => from === seat);
  return own.map(({ key }) => key);
}

export function draftNews({ draft }: State): News | undefined {
  if (!draft) return undefined;
  return news(`The draft, version ${draft.version}:\n${fenced(draft.content)}`, draft.author);
}
