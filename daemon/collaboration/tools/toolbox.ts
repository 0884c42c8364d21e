import { z } from "zod";
import type { Mode } from "../../protocol/collaboration";
import type { ToolSpec } from "../../protocol/turn";
import type { CodeTool } from "../coding/tools/code-tool";
import { commandTools } from "../coding/tools/command-tools";
import { editTools } from "../coding/tools/edit-tools";
import { readTools } from "../coding/tools/read-tools";
import { workSplit } from "../coding/tools/split-tool";
import { describeEnding } from "../prompts/phases";
import { Refusal } from "../refusal";
import type { Board } from "../state/board";
import { hashOf } from "../text";
import { dialogueTools } from "./dialogue-tools";
import { draftTools } from "./draft-tools";
import { evidenceTools, sourceRead } from "./evidence-tools";
import { ledgerTools } from "./ledger-tools";
import { reviewSubmit } from "./review-tool";
import { scopeTools } from "./scope-tools";
import type { Caller, Tool } from "./tool";

const common = [
  ...scopeTools,
  ...dialogueTools,
  ...ledgerTools,
  ...draftTools,
  sourceRead,
  reviewSubmit,
];

const toolsByMode: Record<Mode, (Tool | CodeTool)[]> = {
  report: [...common, ...evidenceTools],
  collaborative_coding: [...common, workSplit, ...readTools, ...editTools, ...commandTools],
};

export function toolSpecs(mode: Mode): ToolSpec[] {
  return toolsByMode[mode].map(({ name, description, input }) => {
    const { $schema, ...inputSchema } = z.toJSONSchema(input, { io: "input" });
    return { name, description, inputSchema };
  });
}

/** Finds the tool, if this caller may use it now, and parses its arguments. Throws a Refusal. */
export function admit(board: Board, caller: Caller, name: string, args: unknown) {
  const { status, step, phase, mode } = board.run;
  const [turn] = board.all("turns", { id: caller.turnId });
  if (status !== "running" || step.number !== caller.step || turn?.outcome !== null) {
    throw new Refusal("This turn is over, so nothing was done. End your turn now.");
  }
  const tools = toolsByMode[mode];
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
  const parsed = tool.input.safeParse(withoutNulls(args));
  if (!parsed.success) {
    const problems = z.prettifyError(parsed.error);
    throw new Refusal(`Nothing was done. Call ${name} again with these fixed:\n${problems}`);
  }
  return { tool, input: parsed.data };
}

/** Runs an admitted call inside the caller's transaction. A Refusal undoes it. */
export function runTool(board: Board, caller: Caller, tool: Tool, input: unknown): string {
  if (!tool.oncePerStep) return tool.run(input, board, caller);

  const hash = hashOf([caller.seat, tool.name, input]);
  const [earlier] = board.all("effects", { hash });
  if (earlier) return `Already done, and not repeated. ${earlier.result}`;
  const result = tool.run(input, board, caller);
  board.add("effects", { hash, result });
  return result;
}

/** Some models send null for every optional argument that they leave out. */
function withoutNulls(args: unknown): unknown {
  const json = JSON.stringify(args ?? {}, (_key, value: unknown) => value ?? undefined);
  return JSON.parse(json);
}
