import { basename } from "node:path";
import { traitsOf } from "../../../present/modes";
import { excerpt } from "../../../present/plain-text";
import {
  actorName,
  dateAndTime,
  figure,
  pairName,
  spending,
  standing,
  VERDICTS,
} from "../../../present/wording";
import type { Detail, SeatInfo, Summary } from "../../../protocol/collaboration";
import type { Line } from "../output";
import { codeLines } from "./code";
import { itemLines, paragraphs } from "./ledger";
import { decideHint, nextStepLines } from "./next-step";
import { checkbox, table } from "./table";

export function listLines(runs: Summary[]): Line[] {
  const rows = runs.map((run) => [
    run.id,
    run.status === "running" ? `running: ${run.phase}` : run.status,
    kindOf(run),
    dateAndTime(run.createdAt),
    run.scripted ? `${pairName(run)} (scripted)` : pairName(run),
    excerpt(run.goal, 60),
  ]);
  return table([["ID", "STATUS", "KIND", "STARTED", "AGENTS", "GOAL"], ...rows]);
}

/** Reviews all have the same goal, so this is what tells them apart. */
function kindOf(run: Summary): string {
  const { name } = traitsOf(run);
  return run.repository === null ? name : `${name} in ${basename(run.repository)}`;
}

export function headingLines(run: Summary): Line[] {
  return [`Collaboration ${run.id}: ${pairName(run)}`, { quote: run.goal }];
}

export function detailLines(run: Detail): Line[] {
  const facts = [
    ["Status", standing(run)],
    ["Depth", run.depth],
    ["Started", dateAndTime(run.createdAt)],
    ["Spent", spending(run)],
    ["Folder", run.dir],
    ...(run.follows === null ? [] : [["Follows", run.follows]]),
    ...(run.snapshot ? [["Snapshot", `${run.snapshot.repository} at ${run.snapshot.commit}`]] : []),
  ];
  return paragraphs([
    headingLines(run),
    table(facts),
    section(
      "Seats",
      run.seats.flatMap((seat) => seatLines(run, seat)),
    ),
    section("Code", run.code ? codeLines(run.code) : []),
    section("Versions", versionLines(run)),
    section("Verdicts", verdictLines(run)),
    section("Gate", gateLines(run)),
    section("Open items", openItemLines(run)),
    nextStepLines(run),
  ]);
}

function section(title: string, lines: Line[]): Line[] {
  return lines.length > 0 ? [title, ...lines] : [];
}

function seatLines(run: Detail, seat: SeatInfo): Line[] {
  const notes = [`${seat.runtime} ${seat.runtimeVersion}`];
  if (seat.seat === run.synthesizer) notes.push("author");
  if (seat.scripted) notes.push("scripted");
  if (!seat.confined) notes.push("not confined");
  if (!seat.webSearch) notes.push("no web search");
  const { inputTokens, cachedInputTokens, outputTokens } = seat.usage;
  const facts = [
    ["session", seat.sessionId ?? "not started"],
    ["model", `${seat.model ?? "default"}, ${seat.effort ?? "default"} effort`],
    [
      "tokens",
      `${figure(inputTokens)} in, ${figure(outputTokens)} out, ${figure(cachedInputTokens)} cached`,
    ],
  ];
  return [`  ${seat.seat}: ${seat.agent} (${notes.join(", ")})`, ...table(facts, "    ")];
}

function versionLines(run: Detail): Line[] {
  const rows = run.versions.map(({ version, author, reason }) => [
    `v${version}`,
    actorName(run, author),
    excerpt(reason, 100),
  ]);
  return table(rows, "  ");
}

function verdictLines(run: Detail): Line[] {
  const rows = run.verdicts.map(({ round, version, seat, verdict, summary }) => [
    `round ${round}`,
    `v${version}`,
    actorName(run, seat),
    VERDICTS[verdict],
    excerpt(summary, 80),
  ]);
  return table(rows, "  ");
}

function gateLines(run: Detail): Line[] {
  return run.gate.flatMap((check) => [
    `  ${checkbox(check.passed)} ${check.title}`,
    ...check.todos.map(({ seat, text }) => `      ${actorName(run, seat)}: ${excerpt(text, 300)}`),
  ]);
}

function openItemLines(run: Detail): Line[] {
  const open = run.ledger.filter((item) => item.status === "open");
  return open.flatMap((item) => [...itemLines(run, item), ...decideHint(run, item)]);
}
