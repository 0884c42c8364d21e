import type { Detail, Status, Summary } from "../protocol/collaboration";
import type { Control } from "../protocol/collaboration-api";
import { traitsOf } from "./modes";

export type RunState = Pick<Summary, "status" | "mode"> & Partial<Pick<Detail, "findings">>;
export type ActionName =
  Control | "answer" | "changeCommands" | "adopt" | "fixFindings" | "followUp";

interface Action {
  /** For a button. */
  title: string;
  /** For a line of text, before the command. */
  purpose: string;
  statuses: Status[];
  isFor?(run: RunState): boolean;
  /** What follows "agent-bridge", "!collab" or "collaboration_", where that is not the name. */
  typed?: { cli: (id: string) => string; chat: string; mcp: string };
  /** What to say before it is done, if it cannot be undone. */
  confirmation?: string;
  spendsQuota?: boolean;
}

/** What the user can do with a run, the likeliest first. */
export const ACTIONS: Record<ActionName, Action> = {
  answer: {
    title: "Answer…",
    purpose: "Answer it",
    statuses: ["waiting"],
    typed: { cli: (id) => `decide ${id} ITEM "…"`, chat: "decide ITEM TEXT", mcp: "decide" },
  },
  adopt: {
    title: "Adopt…",
    purpose: "Take the change as a new branch",
    statuses: ["completed"],
    isFor: (run) => traitsOf(run).changesCode,
  },
  fixFindings: {
    title: "Fix Findings…",
    purpose: "Fix the findings that both agents agree on",
    statuses: ["completed"],
    isFor: (run) => traitsOf(run).isReview && run.findings?.length !== 0,
    typed: { cli: (id) => `new --from ${id}`, chat: "--from", mcp: 'start with "from"' },
  },
  followUp: {
    title: "Follow Up…",
    purpose: "Ask for one more thing",
    statuses: ["completed"],
    typed: {
      cli: (id) => `new --from ${id} --goal "…"`,
      chat: "--from TEXT",
      mcp: 'start with "from" and "goal"',
    },
  },
  continue: {
    title: "Continue",
    purpose: "Resume it, with a new budget if the old one is spent",
    statuses: ["paused", "degraded"],
    spendsQuota: true,
  },
  changeCommands: {
    title: "Change Commands…",
    purpose: "Change its commands",
    statuses: ["waiting", "paused", "degraded"],
    isFor: (run) => traitsOf(run).changesCode,
    typed: {
      cli: (id) => `commands ${id} --test-command "…"`,
      chat: 'commands --test-command "…"',
      mcp: "commands",
    },
  },
  pause: { title: "Pause", purpose: "Pause it", statuses: ["running", "waiting"] },
  cancel: {
    title: "Cancel",
    purpose: "End it for good",
    statuses: ["running", "waiting", "paused", "degraded"],
    confirmation: "It cannot be continued afterwards. What it has produced is kept.",
  },
};

export function allows(run: RunState, name: ActionName): boolean {
  const action = ACTIONS[name];
  return action.statuses.includes(run.status) && (action.isFor?.(run) ?? true);
}

export function actionsOf(run: RunState): ActionName[] {
  return (Object.keys(ACTIONS) as ActionName[]).filter((name) => allows(run, name));
}

export function commandLineFor(name: ActionName, id: string): string {
  return `agent-bridge ${ACTIONS[name].typed?.cli(id) ?? `${name} ${id}`}`;
}
