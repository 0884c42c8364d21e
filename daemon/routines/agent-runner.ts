import type { Agents } from "../agents/agents";
import {
  type CheckoutRequest,
  KEPT_CHECKOUT_NOTICE,
  type Thread,
  type ThreadTurn,
} from "../protocol/conversation";
import type { conversationMethods } from "../protocol/conversation-api";
import { BridgeError } from "../protocol/errors";
import type { ParsedParamsOf } from "../protocol/method";
import { limitInWords, limitOf } from "../present/holds";
import { excerpt } from "../present/plain-text";
import type { Receipt, Task } from "../protocol/routine";
import { slotInWords } from "../present/routine-wording";
import { duration } from "../present/wording";
import type { Runner, Standing } from "./context";

const SUMMARY_CHARACTERS = 300;
const QUIET_WORD = "NOTHING_TO_REPORT";
/** The whole answer, as models dress it. With anything more it is delivered, so no news is lost. */
const QUIET_ANSWER = /^[\s*_`"'.]*(nothing[\s_\\]+to[\s_\\]+report[\s*_`"'.]*)?$/i;

type AgentTask = Extract<Task, { kind: "agent" }>;
type Request = ParsedParamsOf<typeof conversationMethods.send>;

/** What a run needs from conversations. */
export interface Threads {
  check(settings: Pick<AgentTask, "agent" | "cwd" | "access">): Pick<Thread, "agent" | "cwd">;
  checkRef(cwd: string, ref: string): Promise<void>;
  send(request: Request): Promise<ThreadTurn>;
  sendInCheckout(
    request: Request,
    wanted: CheckoutRequest,
  ): Promise<{ turn: ThreadTurn; commit: string | null }>;
  turn(request: { turn: string }): ThreadTurn;
  get(request: { thread: string; limit: number }): Thread & { more: boolean };
  stop(request: { thread: string; turn?: string }): Promise<unknown>;
  remove(request: { thread: string }): Promise<unknown>;
}

/** Each run is the first turn of a thread of its own, which a reply can continue. */
export function agentRunner(threads: Threads, agents: Pick<Agents, "check">): Runner<AgentTask> {
  return {
    async check(task) {
      const { agent, cwd } = threads.check(task);
      if (task.ref !== undefined) await threads.checkRef(cwd, task.ref);
      await agents.check(agent);
      return { ...task, agent, cwd };
    },

    async start(task, receipt, { schedule: { timeZone } }) {
      const { agent, model, cwd, ref, access, web, timeoutMs } = task;
      const request = {
        thread: `routine-${receipt.routine}-${receipt.id}`,
        text: promptFor(task, receipt, timeZone),
        attachments: [],
        idempotencyKey: receipt.id,
        unattended: true,
        ...{ agent, model, cwd, access, web, timeoutMs },
      };
      const { turn, commit } =
        ref === undefined
          ? { turn: await threads.send(request), commit: null }
          : await threads.sendInCheckout(request, { ref, group: receipt.routine });
      return { thread: turn.thread, turn: turn.id, commit };
    },

    look(task, receipt, { schedule }) {
      const turn = threads.turn({ turn: receipt.turn ?? "" });
      const limit = limitOf(threads.get({ thread: turn.thread, limit: 0 }));
      if (limit?.turn === turn.id) {
        const summary = limitInWords(limit, slotInWords(limit.until, schedule.timeZone));
        return { outcome: "held", summary, result: { turn, limit } };
      }
      return {
        ...withKeptCheckout(outcomeOf(task, turn), turn),
        generation: turn.generation,
        result: { turn },
      };
    },

    async stop({ thread, turn }) {
      if (thread && turn) await threads.stop({ thread, turn });
    },

    async discard({ thread }) {
      if (thread === null) return;
      try {
        // One that was replied to has become the user's own conversation.
        if (!threads.get({ thread, limit: 1 }).more) await threads.remove({ thread });
      } catch (error) {
        // The user has removed it already, or has just replied.
        if (!(error instanceof BridgeError)) throw error;
      }
    },
  };
}

function promptFor({ prompt, quiet, ref }: AgentTask, receipt: Receipt, timeZone: string): string {
  const note = [
    `This is a run of the routine "${receipt.routine}", due ${slotInWords(receipt.slot, timeZone)}.`,
    "Nobody is there to answer a question, and your final message is the report.",
    "The schedule is kept for you: do this once, and do not wait or schedule anything.",
    ...(ref === undefined ? [] : [`You are in a throwaway checkout of ${ref}, with no remote.`]),
    ...(quiet ? [`If there is nothing to report, answer with only ${QUIET_WORD}.`] : []),
  ];
  return `${prompt}\n\n(${note.join(" ")})`;
}

/** Changes that were left in a checkout are always something to report. */
function withKeptCheckout({ outcome, summary }: Standing, { notices }: ThreadTurn): Standing {
  const kept = notices.find((notice) => notice.startsWith(KEPT_CHECKOUT_NOTICE));
  if (kept === undefined) return { outcome, summary };
  return {
    outcome: outcome === "quiet" ? "completed" : outcome,
    summary: [summary, kept].filter(Boolean).join("\n"),
  };
}

function outcomeOf(task: AgentTask, turn: ThreadTurn): Standing {
  switch (turn.status) {
    case "queued":
    case "running":
      return { outcome: "running", summary: null };
    case "completed":
    case "merged": {
      const answer = turn.answer ?? "";
      const isQuiet = task.quiet && QUIET_ANSWER.test(answer) && turn.artifacts.length === 0;
      if (isQuiet) return { outcome: "quiet", summary: null };
      return { outcome: "completed", summary: excerpt(answer, SUMMARY_CHARACTERS) };
    }
    case "stopped":
      return { outcome: "stopped", summary: "It was stopped before it finished." };
    case "cut_off":
      return { outcome: "interrupted", summary: turn.notices.at(-1) ?? null };
    case "failed": {
      if (turn.failure?.code !== "timeout") {
        return { outcome: "failed", summary: turn.failure?.message ?? null };
      }
      const cause = `${turn.agent} reached the routine's time limit of ${duration(task.timeoutMs)}.`;
      return {
        outcome: "timed_out",
        summary: `${cause} Ask for less, or give a longer --timeout.`,
      };
    }
  }
}
