import { existsSync } from "node:fs";
import { pause } from "../host/clock";
import { messageOf } from "../host/errors";
import { newId } from "../host/ids";
import type { KeyedQueue } from "../host/keyed-queue";
import { isRunning, type KnownProcess } from "../host/process-identity";
import { IN_TERMINAL_NOTICE } from "../protocol/conversation";
import { BridgeError } from "../protocol/errors";
import type { History } from "../protocol/stored-session";
import type { SessionInfo } from "../protocol/turn";
import { Table } from "../store/table";
import { checkoutAt } from "./checkouts";
import type { Context, SessionParams } from "./context";
import type { Queues } from "./queues";
import { recordHistory, specOf } from "./said-elsewhere";
import { allowedDirectory } from "./settings";

const LOOK_EVERY_MS = 1000;
const CLOSE_WAIT_MS = 10_000;
const CLOSE_LOOK_MS = 50;
const MAX_RECORDED_EXCHANGES = 200;

/** A thread's session, given up to a terminal. */
interface Loan {
  id: string;
  thread: string;
  agent: string;
  chapter: number;
  cwd: string;
  resume: SessionInfo["resume"];
  since: number;
  /** Whoever asked for it and then, once that runs, the agent's program. */
  holder: KnownProcess;
  programRuns: boolean;
}

/**
 * Lends sessions to terminals. A loan is tied to a process and not to a connection, so it outlasts
 * this daemon, and ends only when nothing is left that could write to the session.
 */
export class Terminals {
  private readonly loans: Table<Loan>;
  private cancelLook: (() => void) | undefined;
  private isClosed = false;

  constructor(
    private readonly context: Context,
    private readonly queues: Queues,
    private readonly requests: KeyedQueue,
  ) {
    const { store, records } = context;
    this.loans = new Table(store, "thread_loans", ["resume", "holder", "programRuns"]);
    records.observers.add((thread, event) => {
      if (event.type === "turn_queued" && this.has(thread)) {
        records.addNotice(event.turnId, IN_TERMINAL_NOTICE);
      }
    });
  }

  has(thread: string): boolean {
    return this.loans.find({ thread }) !== undefined;
  }

  /** Looks after the holders, for as long as there are any. */
  watch(): void {
    if (this.isClosed || this.cancelLook || this.loans.all().length === 0) return;
    this.cancelLook = this.context.clock.after(LOOK_EVERY_MS, () => {
      const looks = this.loans.all().map(({ id }) => this.settle(id));
      void Promise.all(looks)
        .catch((err: unknown) => this.context.log.error({ err }, "Cannot take back a session"))
        .then(() => {
          this.cancelLook = undefined;
          this.watch();
        });
    });
  }

  stopWatching(): void {
    this.isClosed = true;
    this.cancelLook?.();
  }

  open({ thread: name, holder }: SessionParams<"openTerminal">) {
    const { store, records, agents, clock } = this.context;
    return this.requests.run(name, async () => {
      const left = this.loans.find({ thread: name });
      if (left && !isRunning(left.holder)) await this.takeBack(left);
      const { thread, session, resume } = this.lendable(name);
      const { agent, chapter, cwd } = thread;
      const spec = specOf(this.context, thread, session);
      const loan: Loan = {
        id: newId(),
        thread: name,
        agent,
        chapter,
        cwd,
        resume,
        since: clock.now(),
        holder,
        programRuns: false,
      };
      await store.write(() => {
        this.lendable(name);
        this.loans.insert(loan);
        records.hold(name, { reason: "terminal" });
      });
      this.watch();
      try {
        await agents.giveUpSession(agent, session.key);
        const { command } = await agents.consult(agent, "terminalCommand", spec);
        return { loan: loan.id, agent, cwd, command };
      } catch (error) {
        await this.end(loan, { exchanges: [], more: false });
        throw error;
      }
    });
  }

  async started({ loan: id, holder }: SessionParams<"terminalStarted">) {
    const { thread } = this.loan(id);
    await this.requests.run(thread, () =>
      this.context.store.write(() => {
        this.loans.update({ id: this.loan(id).id }, { holder, programRuns: true });
      }),
    );
    return {};
  }

  /** A program that is known is believed to have ended only when it has. */
  async ended({ loan }: SessionParams<"terminalEnded">) {
    await this.settle(loan, ({ programRuns }) => !programRuns);
    return {};
  }

  async close({ thread }: SessionParams<"closeTerminal">) {
    const { records, clock } = this.context;
    const loan = this.loans.find({ thread: records.thread(thread).name });
    if (!loan) throw new BridgeError("conflict", "This thread's session is not in a terminal.");
    if (isRunning(loan.holder)) process.kill(loan.holder.pid, "SIGTERM");
    for (
      let waited = 0;
      waited < CLOSE_WAIT_MS && isRunning(loan.holder);
      waited += CLOSE_LOOK_MS
    ) {
      await pause(clock, CLOSE_LOOK_MS);
    }
    await this.settle(loan.id);
    if (!this.loans.find({ id: loan.id })) return records.threadView(records.thread(thread));
    const message = `${loan.agent} was asked to end, and still runs as process ${loan.holder.pid}. The thread goes on once it has ended.`;
    throw new BridgeError("conflict", message);
  }

  private loan(id: string): Loan {
    const loan = this.loans.find({ id });
    if (loan) return loan;
    throw new BridgeError("conflict", "The thread has taken its session back. Open it again.");
  }

  private lendable(name: string) {
    const { records, agents } = this.context;
    const thread = records.thread(name);
    const { session } = thread;
    const refuse = (why: string) => new BridgeError("conflict", `"${name}" ${why}`);
    if (this.has(name)) throw refuse("is already open in a terminal. Close that one first.");
    if (this.queues.running(name)) throw refuse("has a turn running. Wait for it, or stop it.");
    if (!session?.info || session.agent !== thread.agent || session.chapter !== thread.chapter) {
      throw refuse(`has no session with ${thread.agent} yet. Send it a request first.`);
    }
    if (!checkoutAt(thread, thread.cwd))
      allowedDirectory(agents.settings(thread.agent), thread.cwd);
    else if (!existsSync(thread.cwd)) {
      throw refuse(
        "works in a checkout that exists only during its turns. Give it another folder.",
      );
    }
    return { thread, session, resume: session.info.resume };
  }

  private async settle(id: string, isOver?: (loan: Loan) => boolean): Promise<void> {
    const ended = () => {
      const loan = this.loans.find({ id });
      return loan && (isOver?.(loan) === true || !isRunning(loan.holder)) ? loan : undefined;
    };
    const thread = ended()?.thread;
    if (thread === undefined) return;
    await this.requests.run(thread, async () => {
      const loan = ended();
      if (loan) await this.takeBack(loan);
    });
  }

  private async takeBack(loan: Loan): Promise<void> {
    const { agent, resume, since } = loan;
    const wanted = { resume, since, limit: MAX_RECORDED_EXCHANGES };
    const read = await this.context.agents.consult(agent, "readSession", wanted).then(
      ({ history }) => history,
      (error: unknown) => messageOf(error),
    );
    // The workers are stopping. The next daemon reads it.
    if (this.isClosed) return;
    if (typeof read !== "string") return this.end(loan, read);
    const problem = `What was said in the terminal could not be read into this record. ${read}`;
    return this.end(loan, { exchanges: [], more: false }, problem);
  }

  private async end(loan: Loan, history: History, problem?: string): Promise<void> {
    const { store, records, clock } = this.context;
    const { id, thread, agent, chapter, cwd } = loan;
    await store.write(() => {
      const lastRun = "WHERE thread = ? AND started_at IS NOT NULL ORDER BY number DESC LIMIT 1";
      const [latest] = records.turns.select(lastRun, [thread]);
      // Steering gets the access of the latest turn, which a terminal must not raise.
      const rights = { access: latest?.access ?? "read-only", web: latest?.web ?? false } as const;
      const source = { thread, agent, chapter, cwd, elsewhere: "terminal" } as const;
      const turns = recordHistory(this.context, source, history, rights);
      if (latest && problem) records.addNotice(latest.id, problem);
      for (const turn of records.turns.all({ thread, startedAt: null })) {
        const notices = turn.notices.filter((notice) => notice !== IN_TERMINAL_NOTICE);
        records.turns.update({ id: turn.id }, { notices });
      }
      this.loans.delete({ id });
      records.threads.update({ name: thread }, { updatedAt: clock.now() });
      records.release(thread, "terminal");
      records.announce(thread, { type: "terminal_closed", loan: id, turns, problem });
    });
    this.queues.advance(thread);
  }
}
