// Turns each stored record of a run into a card.
import { basisOf, outcomeInWords, reproductionText } from "../../../daemon/present/coding-wording";
import { traitsOf } from "../../../daemon/present/modes";
import { actorName, capitalized, duration, VERDICTS } from "../../../daemon/present/wording";
import type { ChangedFile, CommandRun } from "../../../daemon/protocol/coding";
import type {
  Actor,
  Decision,
  Detail,
  Evidence,
  LedgerItem,
  Message,
  SeatTurnInfo,
  Verdict,
  VersionInfo,
} from "../../../daemon/protocol/collaboration";
import type { Action, Badge, Card } from "../../ui/pages/messages";
import { timeOf } from "../../ui/text";
import { itemStanding, kindName, roleOf, shownId, waitsForUser } from "../comments/items";
import { consentButtons } from "./questions";

export interface RunRecord {
  run: Detail;
  messages: Message[];
  turns: SeatTurnInfo[];
  /** The text of its result, once it has one. */
  result?: string;
}

/** The buttons that cards can have. */
export interface Links {
  version(version: VersionInfo, label: string): Action;
  output(run: CommandRun): Action;
  item(item: Pick<LedgerItem, "id">, label: string): Action;
  decide(item: LedgerItem, label: string, answer: "yes" | "no"): Action;
  change(file: ChangedFile): Action;
  source(name: string): Action;
}

export interface Entry {
  at: number;
  actor: Actor;
  card: Card;
  isVerdict?: boolean;
  waitsForUser?: boolean;
}

const VERDICT_TONES = { approve: "good", revise: "warning", could_not_review: "bad" } as const;

const RUN_TITLES: Record<CommandRun["purpose"], string> = {
  setup: "Set-up",
  base: "Tests on the base commit",
  gate: "Tests on the merged change",
  build: "Building without the network",
  check: "Check",
  probe: "Do the tests see the change? Tests with",
  agent: "Ran a command",
  hook: "Hook",
  reproduction: "Reproduction",
};

const RUN_TONES: Record<CommandRun["outcome"], Badge["tone"]> = {
  running: undefined,
  passed: "good",
  failed: "bad",
  no_tests: "bad",
  timed_out: "bad",
  interrupted: "muted",
  known_failures: "warning",
};

/** Oldest first. */
export function entriesOf({ run, messages, turns }: RunRecord, links: Links): Entry[] {
  const entries = [
    goalEntry(run, links),
    ...scopeEntries(run, turns),
    ...messages.map(messageEntry),
    ...run.evidence.map((piece) => evidenceEntry(run, piece)),
    ...run.versions.map((version) => versionEntry(run, version, links)),
    ...run.verdicts.map((verdict) => verdictEntry(run, verdict)),
    ...run.ledger.map((item) => ledgerEntry(run, item, links)),
    ...run.decisions.filter(({ item }) => item === null).map(decisionEntry),
    ...(run.code?.runs ?? []).map((command) => commandEntry(run, command, links)),
    ...turns.flatMap((turn) => turnEntries(turn, messages)),
  ];
  return entries
    .sort((a, b) => a.at - b.at)
    .map((entry) => {
      const author = entry.actor === "bridge" ? undefined : actorName(run, entry.actor);
      const time = entry.card.isLive ? undefined : timeOf(entry.at, run.createdAt);
      return { ...entry, card: { ...entry.card, author, time } };
    });
}

function goalEntry({ goal, sources = [], createdAt }: Detail, links: Links): Entry {
  const list = sources.map((name) => ({ action: links.source(name), detail: "source" }));
  const card = { key: "goal", title: "Goal", text: goal, folds: true, list };
  return { at: createdAt, actor: "user", card };
}

function scopeEntries({ scope }: Detail, turns: SeatTurnInfo[]): Entry[] {
  const last = turns.findLast(({ phase }) => phase === "scope");
  if (!scope || !last) return [];
  const text = scope.questions.map((question) => `- ${question}`).join("\n");
  const notes = [
    `Sections: ${scope.sections.join(", ")}`,
    `Criteria: ${scope.criteria.join(" · ")}`,
  ];
  const card = {
    key: "scope",
    title: "What the result must answer",
    text,
    isMarkdown: true,
    notes,
  };
  return [{ at: last.startedAt + 1, actor: "bridge", card }];
}

function messageEntry({ id, author, kind, text, replyTo, pending, createdAt }: Message): Entry {
  const title = `${capitalized(kind)} ${id}${replyTo ? `, to ${replyTo}` : ""}`;
  const badge: Badge | undefined = pending
    ? { text: "awaits a reply", tone: "warning" }
    : undefined;
  const card = { key: id, title, text, isMarkdown: author !== "user", folds: true, badge };
  return { at: createdAt, actor: author, card };
}

function evidenceEntry(run: Detail, piece: Evidence): Entry {
  const { id, claim, source, check } = piece;
  const badge: Badge = check
    ? { text: check.result, tone: check.result === "supported" ? "good" : "bad" }
    : { text: piece.quoteChecked ? "quotation found" : "not checked", tone: "muted" };
  const notes = [check ? `${source} · checked by ${actorName(run, check.by)}` : source];
  if (check && check.result !== "supported") notes.push(check.note);
  const code = piece.reproduction && reproductionText(piece.reproduction);
  const title = `Evidence ${id}${run.snapshot ? `, ${basisOf(piece)}` : ""}`;
  const card = { key: id, title, text: claim, isMarkdown: true, code, badge, notes };
  return { at: piece.createdAt, actor: piece.addedBy, card };
}

function versionEntry({ mode }: Detail, info: VersionInfo, links: Links): Entry {
  const { version, author, reason, createdAt } = info;
  // Where there is code, "changes" would be taken to mean that.
  const { title, button } = {
    report: { title: `Wrote v${version}`, button: "Show Changes" },
    collaborative_coding: {
      title: `Described the change, v${version}`,
      button: "Show Description",
    },
    review: { title: `List v${version}`, button: "Show List" },
  }[mode];
  const card = {
    key: `v${version}`,
    title,
    text: reason,
    isMarkdown: true,
    actions: [links.version(info, button)],
  };
  return { at: createdAt, actor: traitsOf({ mode }).isReview ? "bridge" : author, card };
}

function verdictEntry({ mode }: Detail, given: Verdict): Entry {
  const { turnId, seat, verdict, version, summary, createdAt } = given;
  const subject = traitsOf({ mode }).isReview ? `list v${version}` : `v${version}`;
  const card = {
    key: `verdict/${turnId}`,
    title: `${capitalized(VERDICTS[verdict])} ${subject}`,
    tone: VERDICT_TONES[verdict],
    text: summary,
    isMarkdown: true,
  };
  return { at: createdAt, actor: seat, card, isVerdict: true };
}

function ledgerEntry(run: Detail, item: LedgerItem, links: Links): Entry {
  const { id, text, status, closedBy, resolution, anchor, raisedBy } = item;
  const closing = closedBy && resolution ? [{ by: closedBy, text: resolution }] : [];
  const waits = waitsForUser(run, item);
  const blocks = status === "open" && item.blocking;
  const card: Card = {
    key: id,
    title: `${capitalized(kindName(item))} ${shownId(run, item)}`,
    text,
    // A consent quotes commands, and every character of those counts.
    isMarkdown: raisedBy !== "user" && raisedBy !== "bridge",
    code: anchor?.file ? `${anchor.file.path}:${anchor.line}  ${anchor.quote}` : undefined,
    replies: [...item.responses, ...closing].map(({ by, text }) => ({
      author: actorName(run, by),
      text,
    })),
    badge: { text: itemStanding(run, item), tone: waits || blocks ? "warning" : "muted" },
    tone: waits ? "warning" : undefined,
    actions: itemButtons(run, item, links),
  };
  return { at: item.createdAt, actor: raisedBy, card, waitsForUser: waits };
}

function itemButtons(run: Detail, item: LedgerItem, links: Links): Action[] {
  const role = roleOf(run, item);
  if (role === "consent") return consentButtons(run, item, links);
  if (role === "dispute") return [links.item(item, "Reply or Decide…")];
  return item.anchor ? [links.item(item, "Show Line")] : [];
}

function decisionEntry({ id, by, text, createdAt }: Decision): Entry {
  return { at: createdAt, actor: by, card: { key: `decision/${id}`, title: "Decision", text } };
}

export function commandKey({ id }: CommandRun): string {
  return `run/${id}`;
}

function commandEntry(run: Detail, ran: CommandRun, links: Links): Entry {
  const { purpose, tree, command, commit, outcome, durationMs, sandbox } = ran;
  const seat = tree === "initiator" || tree === "peer" ? tree : undefined;
  const worktree = seat ? `worktree of ${actorName(run, seat)}` : `${tree} worktree`;
  const facts = [
    tree === "fresh" ? `fresh checkout of ${commit.slice(0, 7)}` : worktree,
    sandbox === "none" ? "no sandbox" : `sandbox: ${sandbox}`,
    ...(outcome === "running" ? [] : [duration(durationMs)]),
  ];
  const card: Card = {
    key: commandKey(ran),
    isLive: outcome === "running",
    title: [RUN_TITLES[purpose], ran.name].filter(Boolean).join(" "),
    // Here a failure is the good news.
    badge: { text: outcomeInWords(ran), tone: purpose === "probe" ? "muted" : RUN_TONES[outcome] },
    code: command,
    notes: [facts.join(" · ")],
    actions: [links.output(ran)],
  };
  return { at: ran.startedAt, actor: seat && purpose === "agent" ? seat : "bridge", card };
}

function turnEntries(turn: SeatTurnInfo, messages: Message[]): Entry[] {
  const { id, seat: actor, outcome, failure, endedAt, prose } = turn;
  if (outcome === null) {
    const card = { key: id, title: "Working", isLive: true };
    return [{ at: Number.MAX_SAFE_INTEGER, actor, card }];
  }
  const at = endedAt ?? 0;
  const said = { key: id, text: prose, isMarkdown: true, folds: true };
  if (failure) {
    const notes = [failure.message];
    return [{ at, actor, card: { ...said, title: "Its turn failed", notes, tone: "bad" } }];
  }
  if (outcome === "interrupted")
    return [{ at, actor, card: { ...said, title: "Its turn was interrupted", tone: "muted" } }];
  // In an exchange, prose is passed on as a note, which has a card of its own.
  const isShown = messages.some(({ author, text }) => author === actor && text === prose);
  return !prose || isShown ? [] : [{ at, actor, card: { ...said, title: "Said", isAside: true } }];
}
