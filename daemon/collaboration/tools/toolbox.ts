import { z } from "zod";
import type { ToolSpec } from "../../protocol/turn";
import type { CodeTool } from "../coding/tools/code-tool";
import { commandTools } from "../coding/tools/command-tools";
import { editTools } from "../coding/tools/edit-tools";
import { readTools } from "../coding/tools/read-tools";
import { workSplit } from "../coding/tools/split-tool";
import { describeEnding } from "../prompts/phases";
import { Refusal } from "../refusal";
import { findingTools } from "../review/tools";
import type { Board } from "../state/board";
import type { Run } from "../state/records";
import { hashOf } from "../text";
import { type BrowseTool, browseTools } from "./browse-tools";
import { dialogueTools } from "./dialogue-tools";
import { draftTools } from "./draft-tools";
import { evidenceTools, sourceRead } from "./evidence-tools";
import { collaborationStatus, itemClose, itemRaise, itemRespond } from "./ledger-tools";
import { reviewSubmit } from "./review-tool";
import { analysisSubmit, scopeTools } from "./scope-tools";
import type { Caller, Tool } from "./tool";

type AnyTool = Tool | CodeTool | BrowseTool;

/** Arguments for which "" means nothing, unlike a text that replaces another. */
const NEVER_BLANK = ["id", "reply_to", "quote", "file"];

const forAll = [
  analysisSubmit,
  ...dialogueTools,
  collaborationStatus,
  itemRespond,
  sourceRead,
  reviewSubmit,
];
const forWriting = [...forAll, ...scopeTools, itemRaise, itemClose, ...draftTools];

function toolsOf({ mode, repository }: Run): AnyTool[] {
  switch (mode) {
    case "report":
      return [...forWriting, ...evidenceTools, ...(repository === null ? [] : browseTools)];
    case "collaborative_coding":
      return [...forWriting, workSplit, ...readTools, ...editTools, ...commandTools];
    case "review":
      return [...forAll, ...findingTools, ...browseTools];
  }
}

/** Writing out the schemas for every turn would be a tenth of the coordinator's work. */
const specs = new Map<AnyTool, ToolSpec>();

export function toolSpecs(run: Run): ToolSpec[] {
  return toolsOf(run).map((tool) => {
    const spec = specs.get(tool) ?? specOf(tool);
    specs.set(tool, spec);
    return spec;
  });
}

function specOf({ name, description, input, phases, effect }: AnyTool): ToolSpec {
  const { $schema, ...inputSchema } = z.toJSONSchema(input, { io: "input" });
  const when = phases ? `\nPhases: ${phases.join(", ")}.` : "";
  const annotations = {
    readOnlyHint: effect === "reads",
    destructiveHint: effect === "overwrites",
    openWorldHint: false,
  };
  return { name, description: description + when, inputSchema, annotations };
}

/** Finds the tool, if this caller may use it now, and parses its arguments. Throws a Refusal. */
export function admit(board: Board, caller: Caller, name: string, args: unknown) {
  const { status, step, phase } = board.run;
  const [turn] = board.all("turns", { id: caller.turnId });
  if (status !== "running" || step.number !== caller.step || turn?.outcome !== null) {
    throw new Refusal("This turn is over, so nothing was done. End your turn now.");
  }
  const tools = toolsOf(board.run);
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) {
    throw new Refusal(
      `There is no such tool. Use: ${tools.map((known) => known.name).join(", ")}.`,
    );
  }
  if (tool.phases && !tool.phases.includes(phase)) {
    const ending = describeEnding(board.state, caller.seat);
    throw new Refusal(`${name} cannot be used in the ${phase} phase. ${ending}`);
  }
  const parsed = tool.input.safeParse(withoutPlaceholders(args));
  if (!parsed.success) {
    const problems = z.prettifyError(parsed.error);
    throw new Refusal(`Nothing was done. Call ${name} again with these fixed:\n${problems}`);
  }
  return { tool, input: parsed.data };
}

/** Runs an admitted call inside the caller's transaction. A Refusal undoes it. */
export function runTool(board: Board, caller: Caller, tool: Tool, input: unknown): string {
  if (!tool.oncePerStep) return tool.run(input, board, caller);

  const hash = hashOf([caller.seat, tool.name, input, tool.occasion?.(input, board)]);
  const [earlier] = board.all("effects", { hash });
  if (earlier) return `Already done, and not repeated. ${earlier.result}`;
  const result = tool.run(input, board, caller);
  board.add("effects", { hash, result });
  return result;
}

/** Some models send null, or a blank, for every optional argument that they leave out. */
function withoutPlaceholders(args: unknown): unknown {
  const json = JSON.stringify(args ?? {}, (key, value: unknown) =>
    value === "" && NEVER_BLANK.includes(key) ? undefined : (value ?? undefined),
  );
  return JSON.parse(json);
}
