import path from "node:path";
import { lowerAccess } from "../host/access";
import { newId } from "../host/ids";
import { noticeOfUnseen } from "../host/model-images";
import { removeFolder } from "../host/remove-folder";
import type { CheckoutRequest, ThreadFile } from "../protocol/conversation";
import { MAX_QUEUED_TURNS } from "../protocol/conversation-api";
import { BridgeError, invalidInput } from "../protocol/errors";
import { planCheckout } from "./checkouts";
import type { Context, Params } from "./context";
import { copyAttachments } from "./files";
import { passOnHeldWork, withSteering } from "./limits";
import type { Queues } from "./queues";
import { blankTurn, type ThreadRecord, type TurnRecord } from "./records";
import { allowedAccess, withSettings } from "./settings";

type Sender = Pick<Params<"send">, "thread" | "idempotencyKey" | "origin">;

const RETRYABLE = ["failed", "stopped", "cut_off"];

/** Checks a request and stores it as a queued turn. */
export class Intake {
  constructor(
    private readonly context: Context,
    private readonly queues: Queues,
  ) {}

  async send(request: Params<"send">, wanted?: CheckoutRequest): Promise<TurnRecord> {
    const repeated = this.repeated(request);
    if (repeated) return (await this.onceSaved(repeated)) ?? this.send(request, wanted);
    const { command } = request;
    if (command === undefined && request.text.trim() === "" && request.attachments.length === 0) {
      throw invalidInput("The request is empty. Give it text or a file.");
    }
    let thread = withSettings(this.context, request.thread, request);
    if (wanted) {
      const checkout = await planCheckout(this.context, thread, wanted);
      thread = { ...thread, checkout, cwd: checkout.cwd, cwdChosen: true };
    }
    const access = allowedAccess(this.context.agents.settings(thread.agent), request.access);
    if (request.goalBudget !== undefined) await this.checkGoals(thread.agent);
    if (command !== undefined) this.checkCommand(request);

    const folder = path.join(this.context.attachmentsDir, thread.id, newId());
    try {
      const attachments = await copyAttachments(folder, request.attachments);
      const text = command === undefined ? request.text : `/${command} ${request.text}`.trim();
      const { goalBudget = null, timeoutMs = null } = request;
      const { unattended = false, web = !unattended } = request;
      const content = {
        text,
        command,
        attachments,
        access,
        goalBudget,
        timeoutMs,
        unattended,
        web,
      };
      return await this.queue(thread, this.newTurn(thread, request, content));
    } catch (error) {
      await removeFolder(folder);
      throw error;
    }
  }

  async steer(request: Params<"steer">): Promise<TurnRecord> {
    const { records } = this.context;
    const repeated = this.repeated(request);
    if (repeated) return (await this.onceSaved(repeated)) ?? this.steer(request);
    const thread = records.thread(request.thread);
    // With nothing running, the words belong to the work that ran last, and get no more access.
    const running = this.queues.running(thread.name);
    const latest = "WHERE thread = ? ORDER BY number DESC LIMIT 1";
    const target = running ?? records.turns.select(latest, [thread.name])[0];
    const access = target?.access ?? this.context.agents.settings(thread.agent).access;
    const turn = this.newTurn(thread, request, {
      text: request.text,
      access,
      web: target?.web ?? true,
    });
    if (!running) return this.queue(thread, turn);

    const { agent, model, cwd, chapter, timeoutMs } = running;
    const steering = { ...turn, agent, model, cwd, chapter, timeoutMs, steers: running.id };
    await this.queues.offer(steering, this.store(thread, steering));
    return records.turn(steering.id);
  }

  async retry(request: Params<"retry">): Promise<TurnRecord> {
    const { records, agents } = this.context;
    const repeated = this.repeated(request);
    if (repeated) return (await this.onceSaved(repeated)) ?? this.retry(request);
    const held = await this.queues.tryNow(request.thread, request.turn);
    if (held) return held;
    const original = this.retryable(records.thread(request.thread), request.turn);
    // The thread's settings of today: a switch of agent or model is a usual answer to a failure.
    const thread = withSettings(this.context, request.thread, {});
    const { attachments, goalBudget, timeoutMs, command } = original;
    if (goalBudget !== null) await this.checkGoals(thread.agent);
    const { text } = withSteering(records, original);
    const access = lowerAccess(original.access, agents.settings(thread.agent).access);
    const content = { text, access, attachments, goalBudget, timeoutMs, retries: original.id };
    const { unattended, web } = original;
    return this.queue(
      thread,
      this.newTurn(thread, request, { ...content, command, unattended, web }),
    );
  }

  /** Only inside `store.write`. A running turn owns the session and grants, so they stay. */
  saveSettings(thread: ThreadRecord): void {
    const { records } = this.context;
    const { name, agent, model, cwd, cwdChosen, updatedAt } = thread;
    if (!records.threads.find({ name })) records.threads.insert(thread);
    records.threads.update({ name }, { agent, model, cwd, cwdChosen, updatedAt });
    if (!this.queues.running(name)) passOnHeldWork(records, thread);
  }

  private repeated({ thread, idempotencyKey }: Sender): TurnRecord | undefined {
    if (idempotencyKey === undefined) return undefined;
    return this.context.records.turns.find({ thread, idempotencyKey });
  }

  /** A repeat can arrive while the first is on its way to the disk. Undefined if it never got there. */
  private onceSaved({ id }: TurnRecord): Promise<TurnRecord | undefined> {
    const { store, records } = this.context;
    return store.read(() => records.turns.find({ id }));
  }

  private async checkGoals(agent: string): Promise<void> {
    const { capabilities } = await this.context.agents.check(agent);
    if (capabilities.goals) return;
    throw invalidInput(
      `${agent} cannot pursue a goal across turns. Send it as an ordinary request, ` +
        "or to an agent that can, such as Codex.",
    );
  }

  /** Which commands there are is checked as the turn starts, under the access that it then has. */
  private checkCommand(request: Params<"send">): void {
    if (request.attachments.length > 0 || request.goalBudget !== undefined) {
      throw invalidInput("An agent's own command takes neither files nor a goal.");
    }
    // Throws if there is no such thread.
    this.context.records.thread(request.thread);
  }

  private retryable(thread: ThreadRecord, turnId?: string): TurnRecord {
    const { records } = this.context;
    const latest = "WHERE thread = ? AND status IN (?, ?, ?) ORDER BY number DESC LIMIT 1";
    const turn =
      turnId === undefined
        ? records.turns.select(latest, [thread.name, ...RETRYABLE])[0]
        : records.turn(turnId, thread.name);
    if (!turn || !RETRYABLE.includes(turn.status)) {
      const rule = "Only a turn that failed, was stopped or was cut off can be retried";
      throw new BridgeError("conflict", `${rule}, and ${turn ? "this is not one" : "none was"}.`);
    }
    const retry = records.turns.find({ thread: thread.name, retries: turn.id });
    if (!retry) return turn;
    throw new BridgeError("conflict", `Turn ${turn.id} was already retried, as turn ${retry.id}.`);
  }

  private newTurn(
    thread: ThreadRecord,
    sender: Sender,
    content: Pick<TurnRecord, "text" | "access"> & Partial<TurnRecord>,
  ): TurnRecord {
    const noticeOf = (file: ThreadFile) =>
      noticeOfUnseen(file, this.context.agents.settings(thread.agent).runtime) ?? [];
    return {
      ...blankTurn(),
      thread: thread.name,
      chapter: thread.chapter,
      idempotencyKey: sender.idempotencyKey ?? null,
      origin: sender.origin ?? null,
      status: "queued",
      agent: thread.agent,
      model: thread.model,
      cwd: thread.cwd,
      web: true,
      answer: null,
      notices: content.attachments?.flatMap(noticeOf) ?? [],
      createdAt: this.context.clock.now(),
      startedAt: null,
      endedAt: null,
      ...content,
      access: lowerAccess(content.access, thread.access ?? content.access),
    };
  }

  private async queue(thread: ThreadRecord, turn: TurnRecord): Promise<TurnRecord> {
    const stored = await this.store(thread, turn);
    this.queues.advance(thread.name);
    return stored;
  }

  private store(thread: ThreadRecord, turn: TurnRecord): Promise<TurnRecord> {
    const { store, records } = this.context;
    return store.write(() => {
      if (records.queuedCount(thread.name) >= MAX_QUEUED_TURNS) {
        throw new BridgeError(
          "too_large",
          `This thread already has ${MAX_QUEUED_TURNS} turns queued. Wait for them, or stop them.`,
        );
      }
      const numbered = { ...turn, number: records.nextNumber(thread.name) };
      this.saveSettings(thread);
      records.release(thread.name, "stopped");
      records.turns.insert(numbered);
      records.announce(thread.name, { type: "turn_queued", turnId: turn.id });
      return numbered;
    });
  }
}
