import { newId } from "../host/ids";
import type { Inquiry, InquiryOutcome } from "../protocol/conversation";
import { BridgeError, invalidInput } from "../protocol/errors";
import type { AgentQuestion, PermissionRequest } from "../protocol/turn";
import { decisionIn } from "../present/yes-or-no";
import type { Context } from "./context";
import type { TurnRecord } from "./records";
import { quotesPrivateFile } from "./secret-diff";

const TOO_LATE: Record<InquiryOutcome, string> = {
  once: "was already allowed",
  turn: "was already allowed",
  thread: "was already allowed",
  no: "was already declined",
  answered: "was already answered",
  expired: "passed its deadline, which meant no",
  withdrawn: "was withdrawn when its turn ended",
};

/** Permission requests and questions, from the agent's asking to their one outcome. */
export class Inquiries {
  private readonly waiting = new Map<string, (closed: Inquiry) => void>();
  /** What the user allowed "for this turn", by the turn's id. */
  private readonly turnGrants = new Map<string, string[]>();

  constructor(private readonly context: Context) {}

  async requestPermission(turn: TurnRecord, request: PermissionRequest): Promise<boolean> {
    const { context } = this;
    if (this.isGranted(turn, request)) return true;
    const isDiffSecret =
      request.diff === undefined ? undefined : await quotesPrivateFile(context, turn, request);
    // Meanwhile the turn may have ended, or a yes to another request may have covered this one.
    if (context.records.turn(turn.id).status !== "running") return false;
    if (this.isGranted(turn, request)) return true;
    const { outcome } = await this.open(turn, { ...request, kind: "permission", isDiffSecret });
    return outcome === "once" || outcome === "turn" || outcome === "thread";
  }

  async askQuestion(turn: TurnRecord, question: AgentQuestion): Promise<string | null> {
    return (await this.open(turn, { ...question, kind: "question" })).answer;
  }

  async answer(id: string, answer: string | null): Promise<Inquiry> {
    const { store, clock } = this.context;
    // Timers stand still while the machine sleeps, but the stated deadline does not.
    if (clock.now() > this.find(id).deadline) await this.expire(id);
    return store.write(() => {
      const inquiry = this.find(id);
      if (inquiry.outcome !== null) {
        throw new BridgeError("conflict", `Request ${id} ${TOO_LATE[inquiry.outcome]}.`);
      }
      if (answer === null) return this.close(inquiry, "no");
      if (inquiry.request.kind === "question") return this.close(inquiry, "answered", answer);
      const decision = parseDecision(answer);
      const closed = this.close(inquiry, decision);
      if (decision === "turn" || decision === "thread")
        this.grant(inquiry, inquiry.request, decision);
      return closed;
    });
  }

  /** Undefined if it is a question, or no longer waits. */
  threadAskingPermission(id: string): string | undefined {
    const { thread, request, outcome, deadline } = this.find(id);
    const waits = outcome === null && this.context.clock.now() <= deadline;
    return waits && request.kind === "permission" ? thread : undefined;
  }

  /** Only inside `store.write`. */
  withdraw(turn: TurnRecord): void {
    this.turnGrants.delete(turn.id);
    for (const inquiry of this.openIn(turn)) this.close(inquiry, "withdrawn");
  }

  private isGranted(turn: TurnRecord, request: PermissionRequest): boolean {
    const { grants } = this.context.records.thread(turn.thread);
    return [...grants, ...(this.turnGrants.get(turn.id) ?? [])].includes(grantFor(turn, request));
  }

  private async open(turn: TurnRecord, request: Inquiry["request"]): Promise<Inquiry> {
    const { store, records, clock, config, log } = this.context;
    const patienceMs = config.current().sessions.permission_timeout_ms;
    const inquiry: Inquiry = {
      id: newId(),
      thread: turn.thread,
      turnId: turn.id,
      request,
      deadline: clock.now() + patienceMs,
      outcome: null,
      answer: null,
    };
    const closed = new Promise<Inquiry>((resolve) => this.waiting.set(inquiry.id, resolve));
    const cancelDeadline = clock.after(patienceMs, () => {
      this.expire(inquiry.id).catch((err: unknown) => log.error({ err }, "Cannot end a request"));
    });
    try {
      await store.write(() => {
        records.inquiries.insert(inquiry);
        records.announce(turn.thread, { type: "inquiry_opened", turnId: turn.id, inquiry });
      });
      return await closed;
    } finally {
      cancelDeadline();
      this.waiting.delete(inquiry.id);
    }
  }

  private expire(id: string): Promise<void> {
    return this.context.store.write(() => {
      const inquiry = this.find(id);
      if (inquiry.outcome !== null) return;
      this.close(inquiry, "expired");
      const subject = inquiry.request.kind === "question" ? "A question" : "A permission request";
      const notice = `${subject} got no answer by its deadline, so it was declined.`;
      this.context.records.addNotice(inquiry.turnId, notice);
    });
  }

  private close(inquiry: Inquiry, outcome: InquiryOutcome, answer: string | null = null): Inquiry {
    const { store, records } = this.context;
    const { id, thread, turnId } = inquiry;
    const closed = { ...inquiry, outcome, answer };
    records.inquiries.update({ id }, { outcome, answer });
    records.announce(thread, { type: "inquiry_closed", turnId, inquiry: closed });
    store.afterCommit(() => this.waiting.get(id)?.(closed));
    return closed;
  }

  private grant(
    { thread, turnId }: Inquiry,
    request: PermissionRequest,
    span: "turn" | "thread",
  ): void {
    const { store, records } = this.context;
    const turn = records.turn(turnId);
    const grant = grantFor(turn, request);
    if (span === "thread") {
      records.threads.update(
        { name: thread },
        { grants: [...records.thread(thread).grants, grant] },
      );
    } else {
      store.afterCommit(() => {
        this.turnGrants.set(turnId, [...(this.turnGrants.get(turnId) ?? []), grant]);
      });
    }
    for (const other of this.openIn(turn)) {
      const same = other.request.kind === "permission" && grantFor(turn, other.request) === grant;
      if (same) this.close(other, span);
    }
  }

  private openIn(turn: TurnRecord): Inquiry[] {
    return this.context.records.inquiries.all({
      thread: turn.thread,
      outcome: null,
      turnId: turn.id,
    });
  }

  private find(id: string): Inquiry {
    const inquiry = this.context.records.inquiries.find({ id });
    if (inquiry) return inquiry;
    throw new BridgeError(
      "not_found",
      `There is no request "${id}". \`agent-bridge thread show NAME\` lists those that wait.`,
    );
  }
}

/** The same words mean something else to another agent, or in another directory. */
function grantFor(turn: TurnRecord, request: PermissionRequest): string {
  const what = request.covers === undefined ? request.action : { covers: request.covers };
  return JSON.stringify([turn.chapter, turn.agent, request.cwd ?? turn.cwd, what]);
}

function parseDecision(answer: string): InquiryOutcome {
  const decision = decisionIn(answer);
  if (decision) return decision;
  throw invalidInput("Answer a permission request with once, turn, thread or no.");
}
