import path from "node:path";
import { lowerAccess } from "../host/access";
import { KeyedQueue } from "../host/keyed-queue";
import { removeFolder } from "../host/remove-folder";
import { decisionIn, givesReason } from "../present/yes-or-no";
import type { CheckoutRequest, Inquiry, Thread, ThreadTurn } from "../protocol/conversation";
import type { conversationMethods } from "../protocol/conversation-api";
import { BridgeError } from "../protocol/errors";
import type { ResultOf } from "../protocol/method";
import {
  type ChangePlace,
  type Committed,
  noteCommit,
  placeOfChange,
  recoverChanges,
} from "./changes";
import { recoverCheckouts } from "./checkouts";
import type { Context, ConversationOptions, Params, SessionParams } from "./context";
import { Inquiries } from "./inquiries";
import { Intake } from "./intake";
import { OwnSessions } from "./own-sessions";
import { Queues } from "./queues";
import { Records, type ThreadObserver, type ThreadRecord, turnView } from "./records";
import { specOf } from "./said-elsewhere";
import { allowedAccess, withSettings } from "./settings";
import { Terminals } from "./terminals";
import { enterWorktree, removeWorktree } from "./worktrees";

type Methods = typeof conversationMethods;

/** Threads in which a user talks to one agent. It knows no surface. */
export class Conversations {
  readonly terminals: Terminals;
  readonly ownSessions: OwnSessions;
  private readonly context: Context;
  private readonly inquiries: Inquiries;
  private readonly queues: Queues;
  private readonly intake: Intake;
  /** A thread's requests take effect as they arrived, however long one's files take to copy. */
  private readonly requests = new KeyedQueue();

  constructor(options: ConversationOptions) {
    this.context = { ...options, records: new Records(options.store, options.events, options.log) };
    this.inquiries = new Inquiries(this.context);
    this.queues = new Queues(this.context, this.inquiries);
    this.intake = new Intake(this.context, this.queues);
    this.terminals = new Terminals(this.context, this.queues, this.requests);
    this.ownSessions = new OwnSessions(this.context, this.intake, this.requests);
  }

  /** Add observers before `start`, which ends the turns that a crash cut off. */
  observe(observer: ThreadObserver): void {
    this.context.records.observers.add(observer);
  }

  async start(): Promise<void> {
    await recoverCheckouts(this.context);
    await recoverChanges(this.context);
    await this.queues.start();
    this.terminals.watch();
  }

  drain(): Promise<void> {
    this.terminals.stopWatching();
    return this.queues.drain();
  }

  close(): Promise<void> {
    this.terminals.stopWatching();
    return this.queues.close();
  }

  /** Keeps what is queued now from running, across restarts, until `resume` or a new request. */
  hold(): Promise<void> {
    const { store, records } = this.context;
    return store.write(() => {
      for (const { name } of records.threadsWithQueue()) records.hold(name, { reason: "stopped" });
    });
  }

  async resume(): Promise<void> {
    const { store, records } = this.context;
    const held = records.threads.select("WHERE holds != '[]'");
    await store.write(() => {
      for (const { name } of held) records.release(name, "stopped");
    });
    for (const { name } of held) this.queues.advance(name);
  }

  send(request: Params<"send">): Promise<ThreadTurn> {
    return this.requests.run(request.thread, () => this.intake.send(request)).then(turnView);
  }

  /** Opens a thread in a checkout of the commit that the ref names now. A repeat gives the same. */
  sendInCheckout(request: Params<"send">, wanted: CheckoutRequest) {
    return this.requests.run(request.thread, async () => {
      const turn = turnView(await this.intake.send(request, wanted));
      return { turn, commit: this.context.records.thread(turn.thread).checkout?.commit ?? null };
    });
  }

  /** Throws what `sendInCheckout` would about the ref. */
  async checkRef(cwd: string, ref: string): Promise<void> {
    await this.context.checkoutMaker.resolve(cwd, ref);
  }

  retry(request: Params<"retry">): Promise<ThreadTurn> {
    return this.requests.run(request.thread, () => this.intake.retry(request)).then(turnView);
  }

  steer(request: Params<"steer">): Promise<ThreadTurn> {
    const steer = () => this.intake.steer(request).then(turnView);
    return this.queues.running(request.thread) ? steer() : this.requests.run(request.thread, steer);
  }

  async stop({ thread, turn }: Params<"stop">): Promise<{ stopped: string[] }> {
    const { records } = this.context;
    // Each throws if there is no such thing.
    records.thread(thread);
    if (turn !== undefined) records.turn(turn, thread);
    return { stopped: await this.queues.stop(thread, turn) };
  }

  /** Gives a waiting turn other words or, for null, removes it. False if it no longer waits. */
  amend(turn: string, text: string | null): Promise<boolean> {
    return this.queues.amend(this.context.records.turn(turn), text);
  }

  /** Those that run or wait, in all threads, oldest first. */
  unfinished(): ThreadTurn[] {
    const unfinished = "WHERE status IN ('queued', 'running') ORDER BY rowid";
    return this.context.records.turns.select(unfinished).map(turnView);
  }

  /** Keeps these waiting turns from starting, until the function that it gives is called. */
  delay(turns: ThreadTurn[]): () => void {
    for (const { id } of turns) this.queues.delayed.add(id);
    return () => {
      for (const { id, thread } of turns) {
        if (this.queues.delayed.delete(id)) this.queues.advance(thread);
      }
    };
  }

  placeOfChange(name: string): ChangePlace {
    return placeOfChange(this.context, this.context.records.thread(name));
  }

  /** No turn starts while `commit` works. */
  commitChange<Result extends Committed>(
    name: string,
    commit: (place: ChangePlace) => Promise<Result>,
  ): Promise<Result> {
    return this.whileIdle(name, async (thread) => {
      const place = placeOfChange(this.context, thread);
      const committed = await commit(place);
      await noteCommit(this.context, name, place, committed);
      return committed;
    });
  }

  /** A thread that is refused stays where it was, and so never comes to work in `source` itself. */
  enterWorktree(name: string, source?: string) {
    return this.whileIdle(name, () =>
      enterWorktree(this.context, withSettings(this.context, name, { cwd: source })),
    );
  }

  removeWorktree(name: string, discard: boolean): Promise<Thread> {
    const { records } = this.context;
    return this.whileIdle(name, async (thread) => {
      await removeWorktree(this.context, thread, discard);
      return records.threadView(records.thread(name));
    });
  }

  /** Undefined until the thread has had a turn or a setting. */
  find(name: string): Thread | undefined {
    const { records } = this.context;
    const thread = records.threads.find({ name });
    return thread && records.threadView(thread);
  }

  turnOfRequest(thread: string, idempotencyKey: string): ThreadTurn | undefined {
    const turn = this.context.records.turns.find({ thread, idempotencyKey });
    return turn && turnView(turn);
  }

  /** The reason for a no is steered in first, so that the agent has it when it picks another way. */
  async answer(
    { inquiry, answer }: Params<"answer">,
    sender?: Pick<Params<"steer">, "idempotencyKey" | "origin">,
  ): Promise<Inquiry> {
    if (answer !== null && decisionIn(answer) === "no" && givesReason(answer)) {
      const thread = this.inquiries.threadAskingPermission(inquiry);
      if (thread !== undefined) await this.steer({ ...sender, thread, text: answer });
    }
    return this.inquiries.answer(inquiry, answer);
  }

  configure({ thread: name, access, ...settings }: Params<"configure">): Promise<Thread> {
    return this.change(name, () => {
      this.intake.saveSettings(withSettings(this.context, name, settings));
      if (access !== undefined) this.setAccess(name, access);
      this.context.records.announce(name, { type: "changed" });
    });
  }

  /** The agent and directory that a new thread would get. Throws what `send` would. */
  check({ access, ...settings }: Pick<Params<"send">, "agent" | "cwd" | "access">) {
    const { agent, cwd } = withSettings(this.context, "", settings);
    allowedAccess(this.context.agents.settings(agent), access);
    return { agent, cwd };
  }

  newSession({ thread: name }: Params<"newSession">): Promise<Thread> {
    const { records } = this.context;
    return this.change(name, () => {
      records.changeThread(name, { chapter: records.thread(name).chapter + 1, grants: [] });
    });
  }

  remove({ thread: name }: Params<"remove">): Promise<Record<string, never>> {
    const { store, records, agents, attachmentsDir, artifactsDir } = this.context;
    return this.whileIdle(name, async (thread) => {
      if (thread.checkout?.lasts) await removeWorktree(this.context, thread, false);
      await store.write(() => {
        records.inquiries.delete({ thread: name });
        records.turns.delete({ thread: name });
        records.changes.delete({ thread: name });
        records.threads.delete({ name });
        records.announce(name, { type: "removed" });
      });
      if (thread.session) void agents.releaseSession(thread.session.agent, thread.session.key);
      await removeFolder(path.join(attachmentsDir, thread.id));
      await removeFolder(path.join(artifactsDir, thread.id));
      return {};
    });
  }

  async commands({ thread: name }: SessionParams<"commands">) {
    const { records, agents } = this.context;
    const thread = records.thread(name);
    const spec = specOf(this.context, thread);
    const { commands } = await agents.consult(thread.agent, "listCommands", spec);
    return { commands };
  }

  live({ thread }: Params<"live">): ResultOf<Methods["live"]> {
    return { turns: this.queues.live(thread) };
  }

  /** The three reads are synchronous, so that an observer can use them. */
  list(page: Params<"list">): ResultOf<Methods["list"]> {
    return listThreads(this.context.records, page);
  }

  get(page: Params<"get">): ResultOf<Methods["get"]> {
    return getThread(this.context.records, page);
  }

  turn({ turn }: Params<"turn">): ThreadTurn {
    return turnView(this.context.records.turn(turn));
  }

  /** Less access reaches the turns that wait too, and takes back what was allowed for the thread. */
  private setAccess(name: string, access: ThreadRecord["access"]): void {
    const { records, agents } = this.context;
    if (access !== null) allowedAccess(agents.settings(records.thread(name).agent), access);
    records.threads.update({ name }, { access, grants: [] });
    for (const turn of records.turns.all({ thread: name, status: "queued" })) {
      records.turns.update(
        { id: turn.id },
        { access: lowerAccess(turn.access, access ?? turn.access) },
      );
    }
  }

  private whileIdle<Result>(name: string, work: (thread: ThreadRecord) => Promise<Result>) {
    const { records } = this.context;
    return this.requests.run(name, async () => {
      const thread = records.thread(name);
      if (records.threadView(thread).state !== "idle") {
        throw new BridgeError("conflict", `"${name}" has turns running or queued. Stop it first.`);
      }
      if (this.terminals.has(name)) {
        throw new BridgeError("conflict", `"${name}" is open in a terminal. Close that first.`);
      }
      return work(thread);
    });
  }

  private change(name: string, change: () => void): Promise<Thread> {
    const { store, records } = this.context;
    return this.requests.run(name, async () => {
      await store.write(change);
      this.queues.advance(name);
      return records.threadView(records.thread(name));
    });
  }
}

const AND_IS_BUSY =
  "AND name IN (SELECT thread FROM thread_turns WHERE status IN ('queued', 'running'))";

function listThreads(records: Records, { agent, busy, limit, cursor }: Params<"list">) {
  const [updatedAt = Number.MAX_SAFE_INTEGER, id = ""] = cursor?.split(":") ?? [];
  const found = records.threads.select(
    `WHERE agent = coalesce(?, agent) AND (updated_at, id) < (?, ?) ${busy ? AND_IS_BUSY : ""}
     ORDER BY updated_at DESC, id DESC LIMIT ?`,
    [agent ?? null, Number(updatedAt), id, limit + 1],
  );
  const last = found.length > limit ? found[limit - 1] : undefined;
  return {
    threads: found.slice(0, limit).map((thread) => records.threadView(thread)),
    nextCursor: last ? `${last.updatedAt}:${last.id}` : null,
  };
}

function getThread(records: Records, { thread, limit, before }: Params<"get">) {
  const view = records.threadView(records.thread(thread));
  const newestFirst = records.turns.select(
    "WHERE thread = ? AND number < ? ORDER BY number DESC LIMIT ?",
    [thread, before ?? Number.MAX_SAFE_INTEGER, limit + 1],
  );
  const turns = newestFirst.slice(0, limit).reverse().map(turnView);
  const closedInquiries = records.inquiries.select(
    `WHERE thread = ? AND outcome IS NOT NULL
     AND turn_id IN (SELECT value FROM json_each(?)) ORDER BY rowid`,
    [thread, JSON.stringify(turns.map(({ id }) => id))],
  );
  return {
    ...view,
    turns,
    closedInquiries,
    more: newestFirst.length > limit,
  };
}
