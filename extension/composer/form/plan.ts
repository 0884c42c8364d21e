import { traitsOf } from "../../../daemon/present/modes";
import { figure } from "../../../daemon/present/wording";
import { MAX_USER_TEXT_CHARS } from "../../../daemon/protocol/collaboration-api";
import { MAX_MESSAGE_CHARS } from "../../../daemon/protocol/conversation-api";
import type { Purpose } from "../subjects";
import { withUnshown } from "./edited-routine";
import type { Facts, RunRequest, TrialOrder } from "./facts";
import { commandFix, Form, type Values } from "./form";
import { CODE, type Kind, kindOf, KINDS, ONE_AGENT, REPORT, REVIEW } from "./kinds";
import { askQuestion, type Question } from "./one-agent";
import { CHECK_AGAIN, CONFIGURATION } from "./remedies";
import { askAgentTask, askWhen, pairTask, type RoutineRequest } from "./routine";
import { askRun } from "./run";

export type Order =
  | { is: "run"; request: RunRequest }
  | { is: "question"; request: Question }
  | { is: "routine" | "edit"; request: RoutineRequest };

/** What the composer shows, and what it would send. */
export interface Plan {
  form: Form;
  order: Order;
  trial?: TrialOrder;
  placeholder: string;
  submitLabel: string;
  needsText: boolean;
}

const SUBMIT_LABELS = { run: "Start", question: "Send", routine: "Add Routine", edit: "Save" };

const FOLLOW_UP_PLACEHOLDERS = {
  report: "What should they add or change? They start from the approved report.",
  collaborative_coding: "What else should they change? They start from the approved change.",
  review: "What else should they change in the reviewed code?",
};

export function planOf(purpose: Purpose, values: Values, facts: Facts): Plan {
  const form = new Form(values);
  if (facts.agents.length === 0) {
    form.block("No agent was found. Install Codex, Claude Code or Pi, and log in to it.", [
      CHECK_AGAIN,
      CONFIGURATION,
      commandFix("Run Demo", "runDemo"),
    ]);
  }
  const kind = askKind(form, purpose, facts);
  const { order, trial } = askOrder(form, facts, kind);
  const limit = order.is === "question" ? MAX_MESSAGE_CHARS : MAX_USER_TEXT_CHARS;
  if (facts.text.length > limit) {
    form.block(
      `The text has ${figure(facts.text.length)} characters, and the limit is ${figure(limit)}.`,
      [{ label: "Attach It as a File", errand: { do: "attachText" } }],
    );
  }

  const { earlier } = facts;
  const fixesFindings = order.is === "run" && order.request.findings !== undefined;
  const placeholder = earlier ? FOLLOW_UP_PLACEHOLDERS[earlier.mode] : kind.placeholder;
  const isAgentRoutine = facts.isRoutine && kind === ONE_AGENT;
  return {
    form,
    order,
    trial,
    placeholder: isAgentRoutine ? "What should be done each time?" : placeholder,
    submitLabel: SUBMIT_LABELS[order.is],
    needsText: kind !== REVIEW && !fixesFindings,
  };
}

function askKind(form: Form, purpose: Purpose, { earlier, repositories }: Facts): Kind {
  if (earlier) return traitsOf(earlier).isReview ? CODE : kindOf(earlier);
  const usual = purpose.usualKind ?? (repositories.some(({ isGit }) => isGit) ? CODE : REPORT);
  form.begin("Kind");
  const kind = form.choice(purpose.kindKey, "Kind", KINDS, {
    control: "segments",
    usual: usual.value,
  });
  // New Collaboration always opens on a pair.
  if (purpose.remembersKind && (kind !== ONE_AGENT || purpose.isRoutine))
    form.toRemember[purpose.kindKey] = kind.value;
  return kind;
}

function askOrder(form: Form, facts: Facts, kind: Kind): Pick<Plan, "order" | "trial"> {
  const when = facts.isRoutine ? askWhen(form, facts) : undefined;
  const run = kind === ONE_AGENT ? undefined : askRun(form, facts, kind);
  const trial = run?.trial;
  if (when) {
    const asked = run ? pairTask(facts, run.request) : askAgentTask(form, facts);
    const task = facts.edited ? withUnshown(asked, facts.edited.task) : asked;
    return { order: { is: facts.edited ? "edit" : "routine", request: { ...when, task } }, trial };
  }
  if (run) return { order: { is: "run", request: run.request }, trial };
  return { order: { is: "question", request: askQuestion(form, facts) } };
}
