import { durationMs, wholeNumber } from "../../../daemon/present/options/parsers";
import { duration, figure } from "../../../daemon/present/wording";
import {
  type Budget,
  budgetSchema,
  type Depth,
  type Seat,
} from "../../../daemon/protocol/collaboration";
import type { Facts, RunRequest } from "./facts";
import { type Form, isFilled } from "./form";
import type { Kind } from "./kinds";

export const DEPTHS = [
  { value: "quick", label: "Quick", note: "2 turns: one writes, and the other attacks." },
  { value: "standard", label: "Standard", note: "4 turns: first, each analyses on its own." },
  {
    value: "thorough",
    label: "Thorough",
    note: "9 or 10 turns: they also agree on a scope, argue, and both review.",
  },
] as const;

const EFFORTS = ["low", "medium", "high"];
const SEAT_LABELS = { initiator: "Goes first", peer: "Challenges" };

export function askAgent(form: Form, facts: Facts, key: string, label: string, usual?: string) {
  const choices = facts.agents.map((name) => ({ value: name, label: name }));
  if (!isFilled(choices)) return undefined;
  return form.choice(key, label, choices, { usual, startsLine: true, isRemembered: true }).value;
}

/** One agent's model means nothing to another, so each has its own value. */
export function seatKey(setting: "model" | "effort", seat: Seat | "agent", agent?: string) {
  return `${setting}/${seat}/${agent ?? ""}`;
}

export function askPair(form: Form, facts: Facts): Pick<RunRequest, Seat> {
  const { earlier, agents } = facts;
  function askSeat(seat: Seat, usual: string | undefined) {
    const label = SEAT_LABELS[seat];
    const agent = askAgent(form, facts, seat, label, earlier?.agents[seat] ?? usual);
    if (agent === undefined) return {};
    const placeholder = earlier?.agents[seat] === agent ? "As before" : "Its default";
    const details = { placeholder, isRemembered: true };
    return {
      agent,
      model: form.text(seatKey("model", seat, agent), "Model", details),
      effort: form.text(seatKey("effort", seat, agent), "Effort", {
        ...details,
        control: "short",
        suggestions: EFFORTS,
      }),
    };
  }
  form.begin("Agents");
  const initiator = askSeat("initiator", agents[0]);
  const other = agents.find((name) => name !== initiator.agent);
  return { initiator, peer: askSeat("peer", other) };
}

export function depthKey(kind: Kind): string {
  return `depth/${kind.value}`;
}

export function askDepth(form: Form, facts: Facts, kind: Kind): Depth {
  const ofNewRun = kind.needsRepository ? "standard" : "thorough";
  const usual = facts.earlier ? "quick" : ofNewRun;
  form.begin("Depth");
  const details = { control: "segments", usual, isRemembered: true } as const;
  return form.choice(depthKey(kind), "Depth", DEPTHS, details).value;
}

/** `usual` is what the daemon gives a run that names no budget. */
export function askBudget(form: Form, usual: Budget | undefined): RunRequest["budget"] {
  function ask(name: keyof Budget, label: string, parse: (typed: string) => number) {
    const inWords = name === "timeMs" ? duration : figure;
    return form.parsed(`budget/${name}`, label, (typed) => (typed ? parse(typed) : undefined), {
      control: "short",
      placeholder: usual && inWords(usual[name]),
      isRemembered: true,
    });
  }
  const { turns, rounds, tokens } = budgetSchema.shape;
  form.begin("Budget");
  return {
    turns: ask("turns", "Turns", wholeNumber(turns)),
    rounds: ask("rounds", "Review rounds", wholeNumber(rounds)),
    tokens: ask("tokens", "Tokens", wholeNumber(tokens)),
    timeMs: ask("timeMs", "Time", durationMs),
  };
}
