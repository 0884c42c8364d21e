import type { Depth, Detail, Phase, SeatTurnInfo } from "../protocol/collaboration";
import { traitsOf } from "./modes";
import { capitalized } from "./wording";

export interface RunStep {
  name: string;
  /** halted: the run is there, but nothing works on it. */
  state: "done" | "current" | "halted" | "ahead";
}

const PHASES: Record<Depth, Phase[]> = {
  quick: ["draft", "review"],
  standard: ["analysis", "draft", "review"],
  thorough: ["scope", "analysis", "exchange", "draft", "review"],
};
const THOROUGH_REVIEW: Phase[] = ["analysis", "exchange", "review"];

/** The steps of a run's depth, and where it stands. One that it has passed over is left out. */
export function stepsOf(run: Detail, turns: SeatTurnInfo[]): RunStep[] {
  const isThoroughReview = traitsOf(run).isReview && run.depth === "thorough";
  const planned = isThoroughReview ? THOROUGH_REVIEW : PHASES[run.depth];
  const taken = new Set(turns.map(({ phase }) => plannedAs(phase)));
  const isSettingUp = run.code !== null && turns.length === 0;
  const phase = run.phase === "done" ? turns.at(-1)?.phase : run.phase;
  const here = run.status === "running" ? "current" : "halted";
  const at = run.status === "completed" ? planned.length : planned.indexOf(plannedAs(phase));

  const steps = planned.flatMap((each, index): RunStep[] => {
    const name = capitalized(index === at && phase === "revise" ? phase : each);
    if (index < at) return taken.has(each) ? [{ name, state: "done" }] : [];
    return [{ name, state: index === at && !isSettingUp ? here : "ahead" }];
  });
  return run.code ? [{ name: "Set-up", state: isSettingUp ? here : "done" }, ...steps] : steps;
}

function plannedAs(phase: Phase | undefined): Phase {
  return phase === undefined || phase === "revise" ? "draft" : phase;
}
