import { z } from "zod";
import type { ToolSpec } from "../../protocol/turn";
import { describeEnding } from "../prompts/phases";
import { Refusal } from "../refusal";
import type { Board } from "../state/board";
import { hashOf } from "../text";
import { dialogueTools } from "./dialogue-tools";
import { draftTools } from "./draft-tools";
import { evidenceTools } from "./evidence-tools";
import { ledgerTools } from "./ledger-tools";
import { reviewSubmit } from "./review-tool";
import { scopeTools } from "./scope-tools";
import type { Caller, Tool } from "./tool";

const tools: Tool[] = [
  ...scopeTools,
  ...dialogueTools,
  ...evidenceTools,
  ...ledgerTools,
  ...draftTools,
  reviewSubmit,
];

export function toolSpecs(): ToolSpec[] {
  return tools.map(({ name, description, input }) => {
    const { $schema, ...inputSchema } = z.toJSONSchema(input, { io: "input" });
    return { name, description, inputSchema };
  });
}

/** Runs one call inside the caller's transaction. Throws a Refusal, which undoes it. */
export function runTool(board: Board, caller: Caller, name: string, args: unknown): string {
  const tool = admit(board, caller, name);
  const parsed = tool.input.safeParse(withoutNulls(args));
  if (!parsed.success) {
    const problems = z.prettifyError(parsed.error);
    throw new Refusal(`Nothing was done. Call ${name} again with these fixed:\n${problems}`);
  }
  if (!tool.oncePerStep) return tool.run(parsed.data, board, caller);

  const hash = hashOf([caller.seat, name, parsed.data]);
  const [earlier] = board.all("effects", { hash });
  if (earlier) return `Already done, and not repeated. ${earlier.result}`;
  const result = tool.run(parsed.data, board, caller);
  board.add("effects", { hash, result });
  return result;
}

function admit(board: Board, caller: Caller, name: string): Tool {
  const { status, step, phase } = board.run;
  const [turn] = board.all("turns", { id: caller.turnId });
  if (status !== "running" || step.number !== caller.step || turn?.outcome !== null) {
    throw new Refusal("This turn is over, so nothing was done. End your turn now.");
  }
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
  return tool;
}

/** Some models send null for every optional argument that they leave out. */
function withoutNulls(args: unknown): unknown {
  const json = JSON.stringify(args ?? {}, (_key, value: unknown) => value ?? undefined);
  return JSON.parse(json);
}
