import { type Command, InvalidArgumentError } from "commander";
import { didYouMean } from "../../../config/suggest";
import { shellWord } from "../../../host/shell-word";
import { type Status, statusSchema } from "../../../protocol/collaboration";
import { collaborationMethods } from "../../../protocol/collaboration-api";
import { addCommand, type JsonOption, outputFor } from "../command";
import { callDaemon } from "../daemon";
import { absolutePath, countWithin } from "../options";
import { listLines } from "../render/collaboration";

interface ListOptions extends JsonOption {
  status?: Status[];
  repository?: string;
  limit: number;
  cursor?: string;
}

export function addListCommand(program: Command): void {
  const limitBounds = collaborationMethods.list.params.shape.limit.unwrap();
  addCommand(program, "collaborations", "List collaborations, newest first.", [
    "collaborations --limit 10",
    "collaborations rounding --repository . --status completed,degraded",
  ])
    .argument("[words...]", "list only runs whose goal contains all these words")
    .option("--status <status>", `any of: ${statusSchema.options.join(", ")}`, statuses)
    .option("--repository <dir>", "only runs on this checkout", absolutePath)
    .option("--limit <n>", "how many to list", countWithin(limitBounds), 50)
    .option("--cursor <cursor>", "show the next page, using the value printed below the last one")
    .action(list);
}

/** Repeated, or with commas between. */
function statuses(typed: string, earlier: Status[] = []): Status[] {
  const named = typed.split(",").map((word) => {
    const status = statusSchema.safeParse(word.trim().toLowerCase()).data;
    if (!status) throw new InvalidArgumentError(didYouMean(word, statusSchema.options));
    return status;
  });
  return [...new Set([...earlier, ...named])];
}

async function list(words: string[], options: ListOptions): Promise<void> {
  const { status, repository, limit, cursor } = options;
  const request = { text: words.join(" "), status, repository, limit, cursor };
  const page = await callDaemon(collaborationMethods.list, request);
  const filters = [
    ...(status ? ["--status", status.join(",")] : []),
    ...(repository === undefined ? [] : ["--repository", shellWord(repository)]),
    ...(words.length > 0 ? ["--", ...words.map(shellWord)] : []),
  ];
  const none =
    filters.length > 0
      ? "No collaboration matches."
      : 'No collaborations yet. Try `agent-bridge demo`, or `agent-bridge new --goal "..."`.';
  const lines = page.collaborations.length > 0 ? listLines(page.collaborations) : [none];
  if (page.nextCursor !== null) {
    const rest = [page.nextCursor, ...filters].join(" ");
    lines.push(`Older ones: agent-bridge collaborations --cursor ${rest}`);
  }
  outputFor(options).report(page, lines);
}
