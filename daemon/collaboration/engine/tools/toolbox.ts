import * as z from "zod";
import { hashOf } from "../../../host/sha256";
import type { Seat } from "../../../protocol/collaboration";
import type { ToolSpec } from "../../../protocol/turn";
import { shortFlowOf } from "../mode";
import { describeEnding } from "../prompts/duties";
import { Refusal } from "../refusal";
import type { State } from "../state/records";
import type { StoredRun } from "../state/stored-run";
import type { BrowseTool } from "./browse-tools";
import { dialogueTools } from "./dialogue-tools";
import { collaborationStatus, itemRespond } from "./ledger-tools";
import { reviewSubmit } from "./review-tool";
import { sourceRead } from "./source-tool";
import type { Caller, DiskTool, Tool } from "./tool";

export type AnyTool = Tool | DiskTool | BrowseTool;

/** Arguments for which "" means nothing, unlike a text that replaces another. */
const NEVER_BLANK = ["id", "reply_to", "quote", "file", "title", "overview", "draft"];

export const commonTools = [...dialogueTools, collaborationStatus, itemRespond, reviewSubmit];

function toolsOf(state: State, seat: Seat): AnyTool[] {
  const { mode, run } = state;
  const tools = shortFlowOf(state)?.tools(state, seat) ?? mode.thorough.tools(state);
  return run.sources.length > 0 ? [...tools, sourceRead] : tools;
}

/** Writing out the schemas for every turn would be a tenth of the coordinator's work. */
const specs = new Map<AnyTool, ToolSpec>();

export function toolSpecs(state: State, seat: Seat): ToolSpec[] {
  return toolsOf(state, seat).map((tool) => {
    const spec = specs.get(tool) ?? specOf(tool);
    specs.set(tool, spec);
    return spec;
  });
}

export function specOf({ name, description, input, phases, effect }: AnyTool): ToolSpec {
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
export function admit(stored: StoredRun, caller: Caller, name: string, args: unknown) {
  requireTurnGoesOn(stored, caller);
  const { phase } = stored.run;
  const tools = toolsOf(stored.state, caller.seat);
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) {
    throw new Refusal(
      `There is no such tool. Use: ${tools.map((known) => known.name).join(", ")}.`,
    );
  }
  if (tool.phases && !tool.phases.includes(phase)) {
    const ending = describeEnding(stored.state, caller.seat);
    throw new Refusal(`${name} cannot be used in the ${phase} phase. ${ending}`);
  }
  const parsed = tool.input.safeParse(withoutPlaceholders(args));
  if (!parsed.success) {
    const problems = z.prettifyError(parsed.error);
    throw new Refusal(`Nothing was done. Call ${name} again with these fixed:\n${problems}`);
  }
  return { tool, input: parsed.data };
}

function requireTurnGoesOn(stored: StoredRun, caller: Caller): void {
  const { status, step } = stored.run;
  const [turn] = stored.all("turns", { id: caller.turnId });
  if (status !== "running" || step.number !== caller.step || turn?.outcome !== null) {
    throw new Refusal("This turn is over, so nothing was done. End your turn now.");
  }
}

/** Runs an admitted call inside the caller's transaction. A Refusal undoes it. */
export function runTool(
  stored: StoredRun,
  caller: Caller,
  tool: Tool,
  { input, found }: { input: unknown; found: unknown },
): string {
  requireTurnGoesOn(stored, caller);
  if (!tool.oncePerStep) return tool.run(input, stored, caller, found);

  const hash = hashOf([caller.seat, tool.name, input, tool.occasion?.(input, stored)]);
  const [earlier] = stored.all("effects", { hash });
  if (earlier) return `Already done, and not repeated. ${earlier.result}`;
  const result = tool.run(input, stored, caller, found);
  stored.add("effects", { hash, result });
  return result;
}

/** Some models send null, or a blank, for every optional argument that they leave out. */
export function withoutPlaceholders(args: unknown): unknown {
  const json = JSON.stringify(args ?? {}, (key, value: unknown) =>
    value === "" && NEVER_BLANK.includes(key) ? undefined : (value ?? undefined),
  );
  return JSON.parse(json);
}
