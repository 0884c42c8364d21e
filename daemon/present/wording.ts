// How every surface puts the daemon's state into words.
import prettyMs from "pretty-ms";
import type { AgentStatus } from "../protocol/agents-api";
import type { Actor, Summary } from "../protocol/collaboration";
import type { MattermostStatus } from "../protocol/mattermost-api";
import type { RateLimit } from "../protocol/turn";

export const SCRIPTED_NOTICE = "Scripted: at least one agent in this run is a script, not a model.";

export const VERDICTS = {
  approve: "approved",
  revise: "asked to revise",
  could_not_review: "could not review",
};

/** The agent's name, with its seat when one agent holds both. */
export function actorName({ agents }: Pick<Summary, "agents">, actor: Actor): string {
  if (actor === "user") return "you";
  if (actor === "bridge") return "the bridge";
  return agents.initiator === agents.peer ? `${agents[actor]} (${actor})` : agents[actor];
}

export function pairName({ agents }: Pick<Summary, "agents">): string {
  return `${agents.initiator} + ${agents.peer}`;
}

export function statusName({ status }: Summary): string {
  return status === "waiting" ? "waiting for you" : status;
}

export function whoIsWorking(run: Summary): string | undefined {
  // The turns that a pause or a cancel interrupts stay in the list until they have ended.
  const isInterrupted = run.status === "paused" || run.status === "cancelled";
  if (isInterrupted || run.working.length === 0) return undefined;
  const names = run.working.map((seat) => actorName(run, seat)).join(" and ");
  return `${names} ${run.working.length === 1 ? "is" : "are"} working`;
}

/** Such as "running · review · codex is working". */
export function standing(run: Summary): string {
  const phase = run.phase === "done" ? undefined : run.phase;
  return [statusName(run), phase, whoIsWorking(run)].filter(Boolean).join(" · ");
}

export function spending({ spent, budget }: Pick<Summary, "spent" | "budget">): string {
  return [
    `${spent.turns} of ${counted(budget.turns, "turn")}`,
    `${spent.rounds} of ${counted(budget.rounds, "review round")}`,
    `${figure(spent.tokens)} of ${counted(budget.tokens, "token")}`,
    `${duration(spent.timeMs)} of ${duration(budget.timeMs)}`,
  ].join(", ");
}

/** Such as "It took 4 turns. codex used 9,100 tokens. claude used 12,340 tokens ($0.12)." */
export function costInWords(run: Pick<Summary, "agents" | "usage" | "spent">): string {
  const used = (["initiator", "peer"] as const).flatMap((seat) => {
    const { inputTokens, outputTokens, costUsd } = run.usage[seat];
    const tokens = inputTokens + outputTokens;
    const money = costUsd === undefined ? "" : ` (${dollars(costUsd)})`;
    // A worker that reports no usage is not free.
    return tokens === 0 ? [] : `${actorName(run, seat)} used ${counted(tokens, "token")}${money}.`;
  });
  return [`It took ${counted(run.spent.turns, "turn")}.`, ...used].join(" ");
}

function dollars(amount: number): string {
  return amount > 0 && amount < 0.01 ? "under $0.01" : `$${amount.toFixed(2)}`;
}

/** Such as "generation 2 · ready · 1 turn running". */
export function agentStanding(agent: AgentStatus): string {
  const parts = [agent.generation === 0 ? "not used yet" : `generation ${agent.generation}`];
  if (agent.generation > 0 || agent.health !== "idle") parts.push(agent.health);
  if (agent.turnsInFlight > 0) parts.push(`${counted(agent.turnsInFlight, "turn")} running`);
  return parts.join(" · ");
}

export function drainingState({ turnsInFlight }: AgentStatus["draining"][number]): string {
  return `finishing ${counted(turnsInFlight, "turn")}`;
}

export function rateLimitState({ usedPercent, windowMinutes, resetsAt }: RateLimit): string {
  const parts = [usedPercent === undefined ? "use unknown" : `${Math.round(usedPercent)}% used`];
  if (windowMinutes) parts.push(`${duration(windowMinutes * 60_000)} window`);
  if (resetsAt) parts.push(`resets ${dateAndTime(resetsAt)}`);
  return parts.join(", ");
}

/** Such as "disconnected since 2026-03-08 14:05 · 3 failed attempts · 2 messages unsent". */
export function mattermostStanding(status: MattermostStatus): string {
  const { state, bot, since, failedAttempts, unsent } = status;
  const parts = [state === "connected" ? `connected as ${bot ?? ""}` : state];
  if (state === "disconnected" || state === "refused") {
    parts[0] = `${state} since ${dateAndTime(since)}`;
    parts.push(`${counted(failedAttempts, "failed attempt")}, still trying`);
  }
  if (unsent > 0) parts.push(`${counted(unsent, "message")} unsent`);
  return parts.join(" · ");
}

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function figure(count: number): string {
  return count.toLocaleString("en-US");
}

export function duration(ms: number): string {
  return prettyMs(ms, { secondsDecimalDigits: 0, unitCount: 2 });
}

/** Local time, as 2026-03-08 14:05, which is how Swedish writes it. */
export function dateAndTime(epochMs: number): string {
  return new Date(epochMs).toLocaleString("sv-SE", { dateStyle: "short", timeStyle: "short" });
}

export function capitalized(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}
