import { basename } from "node:path";
import type { Detail, LedgerItem, Summary } from "../../../protocol/collaboration";
import { excerpt } from "../../../protocol/plain-text";
import {
  actorName,
  counted,
  pairName,
  SCRIPTED_NOTICE,
  spending,
  standing,
} from "../../../protocol/wording";
import type { OutgoingMessage } from "../outbox";
import { code, paragraphs, quoted } from "../text/format";
import { splitMarkdown } from "../text/split";

const SHOWN_RESULT_CHARS = 6000;

type EndedRun = Summary & Partial<Pick<Detail, "code">>;
type Announcement = Pick<OutgoingMessage, "text" | "files">;

export function standingText(run: Summary, activity?: string): string {
  const isOver = run.status === "completed" || run.status === "cancelled";
  return paragraphs(
    `**${pairName(run)}** · ${standing(run)} · ${code(run.id)}`,
    quoted(excerpt(run.goal, 300)),
    run.scripted && SCRIPTED_NOTICE,
    activity && `Latest: ${code(excerpt(activity, 200))}`,
    `_${spending(run)}._`,
    !isOver && "Reply here to guide both agents, or with `!collab pause` or `!collab cancel`.",
  );
}

export function questionText(run: Detail, item: LedgerItem, isOnlyOne: boolean): string {
  return paragraphs(
    `:question: **${actorName(run, item.raisedBy)} asks** (${item.id}), and the run waits:`,
    quoted(item.text),
    isOnlyOne ? "Reply with your answer." : `Answer with \`!collab decide ${item.id} TEXT\`.`,
  );
}

export function haltText(run: Summary): string {
  if (run.status === "cancelled") return ":octagonal_sign: **Cancelled.** Nothing was approved.";
  const cause = run.cause && quoted(run.cause.message);
  if (run.status === "waiting") return paragraphs(":question: **Waiting for you.**", cause);
  return paragraphs(":pause_button: **Paused.**", cause, "Reply `!collab continue` to go on now.");
}

/** The file carries the stored content, so it is the approved text whatever is on disk by then. */
export function resultOf(run: EndedRun, artifact: { path: string; content: string }): Announcement {
  const name = basename(artifact.path);
  const [opening, ...rest] = splitMarkdown(artifact.content, SHOWN_RESULT_CHARS);
  const verdict =
    run.status === "completed"
      ? [
          `:white_check_mark: **Both agents approved** version ${run.draftVersion} (${pairName(run)}).`,
        ]
      : [
          ":warning: **Best effort, NOT approved.**",
          run.cause && quoted(run.cause.message),
          "Reply `!collab continue` to go on with a renewed budget, or `!collab cancel`.",
        ];
  const text = paragraphs(
    ...verdict,
    run.status === "completed" && changeLine(run),
    run.scripted && SCRIPTED_NOTICE,
    rest.length > 0 && `Here is the start of ${code(name)}.`,
    "---",
    opening,
  );
  return { text, files: [{ name, content: artifact.content }] };
}

function changeLine({ id, mode, code: change }: EndedRun): string | undefined {
  if (!change || mode !== "collaborative_coding") return undefined;
  const lines = (kind: "addedLines" | "removedLines") =>
    change.files.reduce((sum, file) => sum + file[kind], 0);
  const size = `${counted(change.files.length, "file")} changed, +${lines("addedLines")} −${lines("removedLines")}`;
  const adopt = code(`agent-bridge adopt ${id}`);
  return `${size}; ${code(change.testCommand)} passed. Your checkout is untouched: ${adopt} makes it a branch.`;
}
