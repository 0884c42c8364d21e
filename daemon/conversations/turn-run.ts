import { join } from "node:path";
import type { RunningTurn, TurnHooks } from "../agents/agents";
import { Preview } from "../agents/preview";
import { lowerAccess, mayAsk } from "../host/access";
import { pause } from "../host/clock";
import { isDiskFull, messageOf } from "../host/errors";
import { newId } from "../host/ids";
import { addUsage } from "../host/usage";
import type { SessionSpec, TokenUsage, TurnEvent, TurnResult } from "../protocol/turn";
import { STORE_RETRY_MS } from "../store/store";
import { Artifacts, shareFileTool } from "./artifacts";
import { beginChange, endChange } from "./changes";
import { checkoutAt, closeCheckout, openCheckout } from "./checkouts";
import type { Context } from "./context";
import type { Inquiries } from "./inquiries";
import { holdAtLimit, withSteering } from "./limits";
import { earlierTurns, promptFor } from "./prompt";
import type { SessionRecord, TurnRecord } from "./records";
import { allowedDirectory } from "./settings";
import { WholeAnswer } from "./whole-answer";

export const CUT_OFF_NOTICE =
  "The daemon stopped during this turn, so its work may be partly done. It was not run again.";
const INTERRUPTED_NOTICE =
  "The turn was interrupted before it finished, as happens when a reload's drain deadline " +
  "passes. Its work may be partly done, and it was not run again.";

/** One turn, from the head of its thread's queue to its stored ending. */
export class TurnRun {
  readonly preview: Preview;
  private readonly artifacts: Artifacts;
  private readonly answer: WholeAnswer;
  private attempt: RunningTurn | undefined;
  private interruption: "stopped" | "cut_off" | undefined;
  private daemonIsStopping = false;
  /** With that of earlier attempts, if it was held. */
  private usage: TokenUsage | null;

  constructor(
    private readonly context: Context,
    private readonly inquiries: Inquiries,
    readonly turn: TurnRecord,
  ) {
    this.usage = turn.usage;
    this.preview = new Preview(turn.id);
    this.answer = new WholeAnswer(turn.unattended);
    this.artifacts = new Artifacts(context, turn);
  }

  /** Rejects only if the store cannot be written. */
  async run(): Promise<void> {
    const { store, records, clock, agents } = this.context;
    const { id, thread } = this.turn;
    // Access that was taken away a moment ago must not reach this turn.
    agents.catchUpWithConfig?.();
    // On disk before the agent hears of it: after a crash it is known to have been cut off.
    await store.write(() => {
      records.turns.update({ id }, { status: "running", startedAt: clock.now(), failure: null });
      records.announce(thread, { type: "turn_started", turnId: id });
      if (agents.configProblem) records.addNotice(id, agents.configProblem);
    });
    await beginChange(this.context, this.turn);
    const result = await this.converse().catch((error: unknown): TurnResult => {
      return { status: "failed", failure: { code: "internal", message: messageOf(error) } };
    });
    this.attempt = undefined;
    await this.artifacts.settled();
    await endChange(this.context, this.turn);
    await closeCheckout(this.context, this.turn);
    // A disk that is full for a while must not cost the answer, or leave the turn running.
    await this.writeWithRetries(
      () => this.end(result),
      () => !this.daemonIsStopping,
    );
  }

  async steer(text: string): Promise<boolean> {
    if (this.interruption || !this.attempt) return false;
    return this.attempt.steer(text);
  }

  interrupt(reason: "stopped" | "cut_off"): void {
    this.interruption ??= reason;
    this.daemonIsStopping ||= reason === "cut_off";
    this.attempt?.interrupt();
  }

  private async converse(): Promise<TurnResult> {
    const { agent, chapter } = this.turn;
    const stored = this.context.records.thread(this.turn.thread).session;
    if (stored?.agent !== agent || stored.chapter !== chapter) {
      return this.execute(await this.replaceSession(stored));
    }
    const result = await this.execute(stored);
    if (result.status !== "failed" || result.failure.code !== "session_lost") return result;
    // The prompt was not sent, so this repeats nothing.
    const notice =
      `${agent} could no longer open this thread's session. ` +
      "A fresh one was started and given the conversation so far.";
    return this.execute(await this.replaceSession(stored, notice));
  }

  private async writeWithRetries(change: () => void, isWorthRetrying: (error: unknown) => boolean) {
    const { store, clock, log } = this.context;
    for (;;) {
      try {
        await store.write(change);
        return;
      } catch (err) {
        if (!isWorthRetrying(err)) throw err;
        log.error({ err, turnId: this.turn.id }, "Cannot store a turn; trying again");
        await pause(clock, STORE_RETRY_MS);
      }
    }
  }

  private async replaceSession(old: SessionRecord | null, notice?: string): Promise<SessionRecord> {
    const { records, agents } = this.context;
    const { id, thread, agent, chapter } = this.turn;
    const needsHandover = earlierTurns(records, this.turn).length > 0;
    const session = { key: `thread-${newId()}`, agent, chapter, info: null, needsHandover };
    if (old) void agents.releaseSession(old.agent, old.key);
    const change = () => {
      records.threads.update({ name: thread }, { session });
      if (notice !== undefined) {
        records.addNotice(id, notice);
      } else if (needsHandover && old) {
        const where = `${agent} takes over from ${old.agent} in ${this.turn.cwd}`;
        records.addNotice(id, `${where}, and is given the conversation so far.`);
      }
    };
    // The prompt is not sent yet, so a full disk is no reason to fail the turn.
    await this.writeWithRetries(change, (error) => isDiskFull(error) && !this.interruption);
    return session;
  }

  private async execute(session: SessionRecord): Promise<TurnResult> {
    const { turn } = this;
    const { agents, records, attachmentsDir, history } = this.context;
    const thread = records.thread(turn.thread);
    const checkout = checkoutAt(thread, turn.cwd);
    // The configuration, or a link on the way to the directory, may have changed while it waited.
    const allowed = allowedDirectory(agents.settings(turn.agent), checkout?.source ?? turn.cwd);
    if (checkout) await openCheckout(this.context, turn, checkout);
    if (this.interruption) return { status: "interrupted" };
    const agent = agents.settings(turn.agent);
    const spec: SessionSpec = {
      key: session.key,
      cwd: checkout?.cwd ?? allowed,
      access: lowerAccess(turn.access, agent.access),
      web: turn.web,
      unattended: turn.unattended,
      readable: [join(attachmentsDir, thread.id), ...agent.readable],
      tools: [shareFileTool, history.tool],
      model: turn.model ?? undefined,
      resume: session.info?.resume,
    };
    this.attempt = agents.executeTurn(
      {
        agent: turn.agent,
        turnId: turn.id,
        command: turn.command,
        prompt: promptFor(
          withSteering(records, turn),
          session.needsHandover ? earlierTurns(records, turn) : [],
        ),
        attachments: turn.attachments.map(({ path, name, mimeType }) => ({ path, name, mimeType })),
        goal: turn.goalBudget === null ? undefined : { tokenBudget: turn.goalBudget },
        timeoutMs: turn.timeoutMs ?? undefined,
        session: spec,
      },
      this.hooks(spec),
    );
    return this.attempt.result;
  }

  private hooks(spec: SessionSpec): TurnHooks {
    const { history } = this.context;
    const hooks: TurnHooks = {
      onEvent: (event) => this.onEvent(event),
      callTool: (name, args) =>
        name === history.tool.name
          ? history.call(spec.cwd, args)
          : this.artifacts.callTool(name, args),
    };
    // Where nobody may be asked, no earlier grant counts either.
    if (!mayAsk(spec)) return hooks;
    return {
      ...hooks,
      requestPermission: (request) => this.inquiries.requestPermission(this.turn, request),
      askQuestion: (question) => this.inquiries.askQuestion(this.turn, question),
    };
  }

  private onEvent(event: TurnEvent): void {
    const { store, records } = this.context;
    const { id, thread } = this.turn;
    switch (event.type) {
      case "session": {
        this.inBackground(store.write(() => this.changeSession({ info: event.session })));
        return;
      }
      case "artifact": {
        this.inBackground(this.artifacts.offer(event.path));
        return;
      }
      case "activity":
      case "rate_limits":
        return;
      case "worker_assigned": {
        const { generation } = event;
        this.inBackground(store.write(() => records.turns.update({ id }, { generation })));
        break;
      }
      case "usage":
        this.usage = this.turn.usage ? addUsage(this.turn.usage, event.usage) : event.usage;
        break;
    }
    this.preview.add(event);
    this.answer.add(event);
    records.broadcast(thread, { type: "stream", turnId: id, event });
  }

  private inBackground(work: Promise<void>): void {
    work.catch((err: unknown) => {
      this.context.log.error({ err, turnId: this.turn.id }, "Cannot store a turn's event");
    });
  }

  private changeSession(changes: Partial<SessionRecord>): void {
    const { records } = this.context;
    const { name, session } = records.thread(this.turn.thread);
    if (session) records.threads.update({ name }, { session: { ...session, ...changes } });
  }

  private end(result: TurnResult): void {
    const { records, clock } = this.context;
    const { turn, interruption } = this;
    const written = result.status === "completed" ? "" : this.preview.view().text;
    const ending = { usage: this.usage, endedAt: clock.now(), unfinished: written || undefined };
    this.inquiries.withdraw(turn);
    records.threads.update({ name: turn.thread }, { updatedAt: ending.endedAt });
    if (result.status === "completed") {
      // A command is not given the earlier turns.
      if (turn.command === undefined) this.changeSession({ needsHandover: false });
      const answer = this.answer.endingWith(result.text);
      records.endTurn(turn, { ...ending, status: "completed", answer });
    } else if (interruption === "stopped") {
      records.endTurn(turn, { ...ending, status: "stopped" });
    } else if (result.status === "failed" && result.failure.code === "usage_limit") {
      records.turns.update({ id: turn.id }, { usage: ending.usage });
      holdAtLimit(this.context, turn, result.failure);
    } else if (result.status === "failed" && !interruption) {
      records.endTurn(turn, { ...ending, status: "failed", failure: result.failure });
    } else {
      records.addNotice(turn.id, interruption ? CUT_OFF_NOTICE : INTERRUPTED_NOTICE);
      records.endTurn(turn, { ...ending, status: "cut_off" });
    }
  }
}
