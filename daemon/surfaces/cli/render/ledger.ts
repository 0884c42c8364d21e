import type { LedgerItem, Message, Summary } from "../../../protocol/collaboration";
import { actorName } from "../../../present/wording";
import type { Line } from "../output";

const ITEM_STATUS = { open: "open", closed: "settled", dissent: "kept as recorded dissent" };

export function messageHeading(run: Summary, message: Message): string {
  const reply = message.replyTo ? ` to ${message.replyTo}` : "";
  return `${message.id} ${message.kind}${reply} from ${actorName(run, message.author)}`;
}

export function messageLines(run: Summary, message: Message): Line[] {
  const notes = message.pending ? `${message.phase}, awaits a reply` : message.phase;
  return [`${messageHeading(run, message)} (${notes})`, { quote: message.text }];
}

export function itemLines(run: Summary, item: LedgerItem): Line[] {
  const notes = [ITEM_STATUS[item.status]];
  if (item.blocking && item.status === "open") notes.push("blocking");
  if (item.assignee) notes.push(`for ${actorName(run, item.assignee)}`);
  if (item.assessment) notes.push(item.assessment.severity, item.assessment.standing);
  if (item.anchor?.file) notes.push(`at ${item.anchor.file.path}:${item.anchor.line}`);
  else if (item.anchor) notes.push(`on line ${item.anchor.line} of v${item.anchor.version}`);

  const lines: Line[] = [
    `${item.id} ${item.kind} from ${actorName(run, item.raisedBy)} (${notes.join(", ")})`,
    { quote: item.text },
  ];
  for (const response of item.responses) {
    lines.push(`  Response from ${actorName(run, response.by)}:`, { quote: response.text });
  }
  if (item.resolution) {
    const by = item.closedBy ? ` by ${actorName(run, item.closedBy)}` : "";
    lines.push(`  Resolution${by}:`, { quote: item.resolution });
  }
  return lines;
}

/** Blocks of lines with an empty line between them. Empty blocks are left out. */
export function paragraphs(blocks: Line[][]): Line[] {
  return blocks
    .filter((block) => block.length > 0)
    .flatMap((block, index) => (index === 0 ? block : ["", ...block]));
}
