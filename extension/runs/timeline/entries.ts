// Turns each stored record of a run into a card.
import { basisOf, outcomeInWords, reproductionText } from "../../../daemon/present/coding-wording";
import { traitsOf } from "../../../daemon/present/modes";
import { actorName, capitalized, duration } from "../../../daemon/present/wording";
import type { CommandRun } from "../../../daemon/protocol/coding";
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
import { type ItemRole, itemStanding, kindName, roleOf, shownId } from "../comments/items";

export interface RunRecord {
  run: Detail;
  messages: Message[];
  turns: SeatTurnInfo[];
}

/** The buttons that cards can have. */
export interface Links {
  version(version: VersionInfo, label: string): Action;
  output(run: CommandRun): Action;
  item(item: LedgerItem, label: string, isPrimary: boolean): Action;
}

export interface Entry {
  at: number;
  actor: Actor;
  card: Card;
  isVerdict?: boolean;
}

const VERDICTS: Record<Verdict["verdict"], (subject: string) => Pick<Card, "title" | "tone">> = {
  approve: (subject) => ({ title: `Approved ${subject}`, tone: "good" }),
  revise: (subject) => ({ title: `Asked to revise ${subject}`, tone: "warning" }),
  could_not_review: (subject) => ({ title: `Could not review ${subject}`, tone: "bad" }),
};

const ITEM_BUTTONS: Partial<Record<ItemRole, string>> = {
  question: "Answer…",
  consent: "Answer…",
  dispute: "Reply or Decide…",
};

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

const RUN_OUTCOMES: Record<CommandRun["outcome"], Badge> = {
  running: { text: "running" },
  passed: { text: "passed", tone: "good" },
  failed: { text: "failed", tone: "bad" },
  no_tests: { text: "no tests ran", tone: "bad" },
  timed_out: { text: "timed out", tone: "bad" },
  interrupted: { text: "interrupted", tone: "muted" },
  known_failures: { text: "no new failure", tone: "warning" },
};

/** Oldest first. */
export function entriesOf({ run, messages, turns }: RunRecord, links: Links): Entry[] {
  const entries = [
    ...scopeEntries(run, turns),
    ...messages.map(messageEntry),
    ...run.evidence.map((piece) => evidenceEntry(run, piece)),
    ...run.versions.map((version) => versionEntry(run, version, links)),
    ...run.verdicts.map((verdict) => verdictEntry(run, verdict)),
    ...run.ledger.map((item) => ledgerEntry(run, item, links)),
    ...run.decisions.filter(({ item }) => item === null).map(decisionEntry),
    ...(run.code?.runs ?? []).map((command) => commandEntry(run, command, links)),
    ...turns.flatMap(turnEntries),
  ];
  return entries
    .sort((a, b) => a.at - b.at)
    .map((entry) => {
      const author = entry.actor === "bridge" ? undefined : actorName(run, entry.actor);
      const time = entry.card.isLive ? undefined : timeOf(entry.at, run.createdAt);
      return { ...entry, card: { ...entry.card, author, time } };
    });
}

function scopeEntries({ scope }: Detail, turns: SeatTurnInfo[]): Entry[] {
  const last = turns.findLast(({ phase }) => phase === "scope");
  if (!scope || !last) return [];
  const text = scope.questions.map((question) => `• ${question}`).join("\n");
  const notes = [
    `Sections: ${scope.sections.join(", ")}`,
    `Criteria: ${scope.criteria.join(" · ")}`,
  ];
  const card = { key: "scope", title: "What the result must answer", text, notes };
  return [{ at: last.startedAt + 1, actor: "bridge", card }];
}

function messageEntry({ id, author, kind, text, replyTo, pending, createdAt }: Message): Entry {
  const title = `${capitalized(kind)} ${id}${replyTo ? `, to ${replyTo}` : ""}`;
  const badge: Badge | undefined = pending
    ? { text: "awaits a reply", tone: "warning" }
    : undefined;
  return { at: createdAt, actor: author, card: { key: id, title, text, folds: true, badge } };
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
  const card = { key: id, title, text: claim, code, badge, notes };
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
  const card = { key: `v${version}`, title, text: reason, actions: [links.version(info, button)] };
  return { at: createdAt, actor: traitsOf({ mode }).isReview ? "bridge" : author, card };
}

function verdictEntry({ mode }: Detail, given: Verdict): Entry {
  const { turnId, seat, verdict, version, summary, createdAt } = given;
  const subject = traitsOf({ mode }).isReview ? `list v${version}` : `v${version}`;
  const card = { key: `verdict/${turnId}`, ...VERDICTS[verdict](subject), text: summary };
  return { at: createdAt, actor: seat, card, isVerdict: true };
}

function ledgerEntry(run: Detail, item: LedgerItem, links: Links): Entry {
  const { id, text, status, closedBy, resolution, anchor } = item;
  const notes = item.responses.map(
    (response) => `${actorName(run, response.by)}: ${response.text}`,
  );
  if (closedBy && resolution) notes.push(`${actorName(run, closedBy)}: ${resolution}`);
  const role = roleOf(run, item);
  const waits = role === "question" || role === "consent";
  const button = ITEM_BUTTONS[role] ?? (anchor && "Show Line");
  const blocks = status === "open" && item.blocking;
  const card: Card = {
    key: id,
    title: `${capitalized(kindName(item))} ${shownId(run, item)}`,
    text,
    code: anchor?.file ? `${anchor.file.path}:${anchor.line}  ${anchor.quote}` : undefined,
    notes,
    badge: { text: itemStanding(run, item), tone: waits || blocks ? "warning" : "muted" },
    tone: waits ? "warning" : undefined,
    actions: button ? [links.item(item, button, waits)] : [],
  };
  return { at: item.createdAt, actor: item.raisedBy, card };
}

function decisionEntry({ id, by, text, createdAt }: Decision): Entry {
  return { at: createdAt, actor: by, card: { key: `decision/${id}`, title: "Decision", text } };
}

function commandEntry(run: Detail, ran: CommandRun, links: Links): Entry {
  const { id, purpose, tree, command, commit, outcome, durationMs, sandbox } = ran;
  const seat = tree === "initiator" || tree === "peer" ? tree : undefined;
  const worktree = seat ? `worktree of ${actorName(run, seat)}` : `${tree} worktree`;
  const facts = [
    tree === "fresh" ? `fresh checkout of ${commit.slice(0, 7)}` : worktree,
    sandbox === "none" ? "no sandbox" : `sandbox: ${sandbox}`,
    ...(outcome === "running" ? [] : [duration(durationMs)]),
  ];
  const card: Card = {
    key: `run/${id}`,
    title: [RUN_TITLES[purpose], ran.name].filter(Boolean).join(" "),
    // Here a failure is the good news.
    badge:
      purpose === "probe" ? { text: outcomeInWords(ran), tone: "muted" } : RUN_OUTCOMES[outcome],
    code: command,
    notes: [facts.join(" · ")],
    actions: [links.output(ran)],
  };
  return { at: ran.startedAt, actor: seat && purpose === "agent" ? seat : "bridge", card };
}

/** A turn that completed is seen in what it made. */
function turnEntries({ id, seat, outcome, failure, endedAt }: SeatTurnInfo): Entry[] {
  if (outcome === "completed") return [];
  if (outcome === null) {
    const card = { key: id, title: "Working", isLive: true };
    return [{ at: Number.MAX_SAFE_INTEGER, actor: seat, card }];
  }
  const card: Card = failure
    ? { key: id, title: "Its turn failed", text: failure.message, tone: "bad" }
    : { key: id, title: "Its turn was interrupted", tone: "muted" };
  return [{ at: endedAt ?? 0, actor: seat, card }];
}
