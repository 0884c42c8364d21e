import { mayAsk } from "../../host/access";
import type { AgentFailure } from "../../host/agent-failure";
import { deferred } from "../../host/deferred";
import type { TurnRequest, TurnResult } from "../../protocol/turn";
import { COMPACTED, type TurnContext } from "../harness/adapter";
import { composePrompt } from "../harness/attachments";
import type { Gatekeeper } from "../harness/gatekeeper";
import type { ThreadListener } from "./app-server";
import { startCommand } from "./commands";
import { failureOf } from "./failures";
import { Goal } from "./goal";
import { answerRequest } from "./requests";
import { completed, Translator } from "./translator";
import type { Thread } from "./thread";
import { turnSettings } from "./thread-settings";
import type { Item, Notification, ParamsOf, ServerRequest } from "./wire";

const INTERRUPT_WAIT_MS = 10_000;
const MAX_PROMPT_CHARS = 1_048_576;

/** One of the bridge's turns. With a goal, steering or a late answer, it spans several of Codex's. */
export class CodexTurn implements ThreadListener {
  private readonly translator: Translator;
  private readonly goal: Goal | undefined;
  private readonly idle = deferred();
  /** Codex's own turns. One cannot be interrupted until it has `started`. */
  private readonly turns = new Map<string, "accepted" | "started" | "ended">();
  private requestsInFlight = 0;
  private openQuestions = 0;
  /** A command has one turn, and Codex names it only later, and not always by one id. */
  private awaitsCommand = false;
  private announced = false;
  private finished = false;
  /** Set once the turn is known to end early. */
  private outcome: TurnResult | undefined;
  private deadline: NodeJS.Timeout | undefined;

  constructor(
    private readonly thread: Thread,
    private readonly request: TurnRequest,
    private readonly context: TurnContext,
    private readonly gatekeeper: Gatekeeper,
  ) {
    this.translator = new Translator(context, request.session.cwd);
    this.goal = request.goal && new Goal(thread, request.prompt, request.goal.tokenBudget);
  }

  async run(): Promise<TurnResult> {
    const { text, images } = composePrompt(this.request, "codex");
    if (text.length > MAX_PROMPT_CHARS && Array.from(text).length > MAX_PROMPT_CHARS) {
      const message = `Codex takes at most ${MAX_PROMPT_CHARS} characters. Attach the text as a file.`;
      return { status: "failed", failure: { code: "context_full", message } };
    }
    await this.goal?.clearPrevious();
    this.context.signal.throwIfAborted();

    const interrupt = () => this.stop({ status: "interrupted" });
    this.context.signal.addEventListener("abort", interrupt);
    this.thread.turn = this;
    try {
      await Promise.all([this.begin(text, images), this.idle.promise]);
    } finally {
      this.finished = true;
      this.thread.turn = undefined;
      this.context.signal.removeEventListener("abort", interrupt);
      clearTimeout(this.deadline);
    }
    if (this.outcome) await this.endCommands();
    return this.outcome ?? this.completion();
  }

  notified(notification: Notification | undefined): void {
    if (!notification) {
      this.translator.narrator.busy();
      return;
    }
    const { method, params } = notification;
    if (method === "thread/tokenUsage/updated" && !this.turns.has(params.turnId)) return;
    this.translator.translate(notification);

    if (method === "turn/started") this.started(params.turn.id);
    if (method === "turn/completed") this.ended(params.turn);
    if (method === "thread/goal/updated") this.goal?.updated(params);
    if (method === "item/completed") void this.relayQuestions(params.item);
    if (method === "error" && params.willRetry) {
      // No retry will mend a login.
      const failure = failureOf(params.error);
      if (failure.code === "logged_out") this.stop({ status: "failed", failure });
    }
    this.finishIfIdle();
  }

  asked(request: ServerRequest): Promise<unknown> | undefined {
    if (this.outcome || !this.turns.has(request.params.turnId)) return undefined;
    return answerRequest(
      request,
      this.context,
      this.request.session,
      this.translator.patches,
      this.gatekeeper,
    );
  }

  crashed({ failure }: AgentFailure): void {
    this.outcome ??= { status: "failed", failure };
    this.idle.resolve();
  }

  private begin(text: string, images: { path: string }[]): Promise<void> {
    return this.track(async () => {
      this.awaitsCommand = this.request.command !== undefined;
      if (this.awaitsCommand) return startCommand(this.thread, this.request);
      await this.send(text, images);
      if (this.outcome) return;
      await this.goal?.start().catch((error: unknown) => this.stop(Goal.refused(error)));
    });
  }

  /** Starts a turn of Codex's or, if one is running, steers it. */
  private send(text: string, images: { path: string }[] = []): Promise<void> {
    return this.track(async () => {
      const { turn } = await this.thread.server.request("turn/start", {
        threadId: this.thread.id,
        input: [
          ...images.map(({ path }) => ({ type: "localImage", path })),
          { type: "text", text },
        ],
        outputSchema: this.request.resultSchema,
        summary: "auto",
        ...turnSettings(this.request.session),
      });
      if (!this.turns.has(turn.id)) this.turns.set(turn.id, "accepted");
    });
  }

  private async steer(text: string): Promise<boolean> {
    if (this.finished || this.outcome || this.request.command) return false;
    return this.send(text).then(
      () => true,
      () => false,
    );
  }

  private started(turnId: string): void {
    this.turns.set(turnId, "started");
    if (this.outcome) void this.thread.interrupt(turnId);
    if (this.announced) return;
    this.announced = true;
    // Only now is there a thread to resume.
    this.context.emit({ type: "session", session: this.thread.info });
    this.context.onSteer((text) => this.steer(text));
    this.context.emit({ type: "turn_started" });
  }

  private ended({ id, status, error }: ParamsOf<"turn/completed">["turn"]): void {
    for (const each of this.awaitsCommand ? this.turns.keys() : []) this.turns.set(each, "ended");
    this.turns.set(id, "ended");
    this.awaitsCommand = false;
    if (status === "interrupted") this.stop({ status: "interrupted" });
    if (status === "failed") {
      const cause = error ?? { message: "The turn failed." };
      this.stop({ status: "failed", failure: failureOf(cause, this.translator.limits) });
    }
  }

  /** Newer models ask without waiting, and expect the answer as a message. */
  private async relayQuestions(item: Item): Promise<void> {
    if (item.type !== "agentMessage" || !mayAsk(this.request.session)) return;
    this.openQuestions++;
    for (const { title, options } of item.questions ?? []) {
      const question = { text: title, options: options ?? [] };
      const answer = await this.context.askQuestion(question).catch(() => null);
      if (answer !== null) await this.steer(`You asked: ${title}\nThe answer: ${answer}`);
    }
    this.openQuestions--;
    this.finishIfIdle();
  }

  private stop(outcome: TurnResult): void {
    if (this.outcome) return;
    this.outcome = outcome;
    this.deadline = setTimeout(() => void this.thread.server.stop(), INTERRUPT_WAIT_MS);
    void this.track(async () => {
      await this.goal?.pause();
      for (const [turnId, state] of this.turns) {
        if (state === "started") await this.thread.interrupt(turnId);
      }
    });
  }

  /** An interrupt leaves a shell command running. */
  private async endCommands(): Promise<void> {
    const { server, id: threadId } = this.thread;
    await server.request("thread/backgroundTerminals/clean", { threadId }).catch(() => undefined);
  }

  private async track(work: () => Promise<void>): Promise<void> {
    this.requestsInFlight++;
    try {
      await work();
    } finally {
      this.requestsInFlight--;
      this.finishIfIdle();
    }
  }

  private finishIfIdle(): void {
    const working = [...this.turns.values()].some((state) => state !== "ended");
    const moreToCome = !this.outcome && (this.goal?.active || this.openQuestions > 0);
    if (working || moreToCome || this.awaitsCommand || this.requestsInFlight > 0) return;
    this.finished = true;
    this.idle.resolve();
  }

  private completion(): TurnResult {
    const { narrator, answer } = this.translator;
    narrator.discardUnfinished();
    if (this.request.command === "compact") return completed(COMPACTED, this.request);
    const shortfall = this.goal?.shortfall();
    if (!shortfall) return completed(answer, this.request);
    narrator.complete(`${this.request.turnId}-goal`, shortfall);
    return { status: "completed", text: `${answer}\n\n${shortfall}`.trimStart() };
  }
}
