import { readFile } from "node:fs/promises";
import type { AgentFailure } from "../../host/agent-failure";
import { deferred } from "../../host/deferred";
import type { TurnRequest, TurnResult } from "../../protocol/turn";
import type { TurnContext } from "../harness/adapter";
import { composePrompt } from "../harness/attachments";
import type { Gatekeeper } from "../harness/gatekeeper";
import { superviseTurn } from "../harness/supervise-turn";
import { Dialogs } from "./dialogs";
import { failureOf } from "./failures";
import type { PiProcess, ProcessListener } from "./process";
import { Translator } from "./translator";
import { acceptanceSchema, type Dialog, type PiRecord } from "./wire";

/** One of the bridge's turns. Words that steer it just as Pi settles start another of Pi's runs. */
export class PiTurn implements ProcessListener {
  private readonly translator: Translator;
  private readonly dialogs: Dialogs;
  private readonly settled = deferred();
  private unansweredPrompts = 0;
  private unsettledRuns = 0;
  private announced = false;

  constructor(
    private readonly pi: PiProcess,
    private readonly request: TurnRequest,
    private readonly context: TurnContext,
    gatekeeper: Gatekeeper,
  ) {
    this.translator = new Translator(context);
    this.dialogs = new Dialogs(context, gatekeeper, request.session.cwd);
  }

  async run(): Promise<TurnResult> {
    const { text, images } = composePrompt(this.request, "pi");
    const pictures = await Promise.all(
      images.map(async ({ path, mimeType }) => ({
        type: "image",
        mimeType,
        data: await readFile(path, "base64"),
      })),
    );
    if (images.length > 0 && !this.pi.model?.input.includes("image")) {
      this.translator.narrator.progress("notice", "This model cannot see images.");
    }

    this.context.signal.throwIfAborted();
    this.pi.turn = this;
    const work = Promise.all([this.prompt(text, { images: pictures }), this.settled.promise]);
    await superviseTurn(work, this.context.signal, {
      interrupt: () => this.abort(),
      stop: () => this.pi.stop(),
      translator: this.translator,
    }).finally(() => (this.pi.turn = undefined));
    return this.result();
  }

  received(record: PiRecord | undefined): void {
    if (record?.type === "agent_start") this.started();
    this.translator.translate(record);
    if (record?.type === "agent_settled") {
      this.unsettledRuns -= 1;
      this.endIfSettled();
    }
  }

  answer(dialog: Dialog): Promise<object | undefined> {
    return this.dialogs.answer(dialog);
  }

  crashed(failure: AgentFailure): void {
    this.settled.reject(failure);
  }

  private async prompt(text: string, options: object): Promise<void> {
    // At the very start, a slash would run an extension's command, a skill or a template.
    const message = text.startsWith("/") ? ` ${text}` : text;
    this.unansweredPrompts += 1;
    try {
      const reply = await this.pi.command("prompt", { message, ...options });
      if (acceptanceSchema.parse(reply).disposition === "started") this.unsettledRuns += 1;
    } finally {
      this.unansweredPrompts -= 1;
      this.endIfSettled();
    }
  }

  private started(): void {
    // Pi forgets an abort that comes while it prepares a run.
    if (this.context.signal.aborted) this.abort().catch(() => undefined);
    if (this.announced) return;
    this.announced = true;
    this.context.emit({ type: "session", session: this.pi.info });
    this.context.emit({ type: "turn_started" });
    this.context.onSteer((text) => this.steer(text));
  }

  /** Not Pi's `steer` command: if that came a moment late, it would wait for the next turn. */
  private async steer(text: string): Promise<boolean> {
    if (this.pi.turn !== this || this.context.signal.aborted) return false;
    return this.prompt(text, { streamingBehavior: "steer" }).then(
      () => true,
      () => false,
    );
  }

  /** Queued words outlive an abort, and would be sent with the next turn. */
  private async abort(): Promise<void> {
    await this.pi.command("clear_queue");
    if (this.pi.turn === this) await this.pi.command("abort");
  }

  private endIfSettled(): void {
    if (this.unansweredPrompts > 0 || this.unsettledRuns > 0) return;
    this.pi.turn = undefined;
    this.settled.resolve();
  }

  private result(): TurnResult {
    const { lastMessage, answers } = this.translator;
    if (this.context.signal.aborted && lastMessage?.stopReason !== "stop") {
      return { status: "interrupted" };
    }
    if (lastMessage?.stopReason === "error" || lastMessage?.stopReason === "aborted") {
      const words = lastMessage.errorMessage ?? "The model's answer broke off.";
      return { status: "failed", failure: failureOf(words) };
    }
    return { status: "completed", text: answers.join("\n\n"), structured: this.dialogs.structured };
  }
}
