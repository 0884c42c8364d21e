import type * as acp from "@agentclientprotocol/sdk";
import * as z from "zod";
import { deferred } from "../../host/deferred";
import { NO_USAGE, withCost } from "../../host/usage";
import type { Failure, TokenUsage, TurnRequest, TurnResult } from "../../protocol/turn";
import { type TurnContext, unsupported } from "../harness/adapter";
import type { Gatekeeper } from "../harness/gatekeeper";
import { superviseTurn } from "../harness/supervise-turn";
import type { ConnectionListener } from "./connection";
import { deedOf, outcomeOf } from "./permissions";
import { promptFor } from "./prompt";
import type { AcpSession } from "./session";
import { Translator } from "./translator";

/** Not yet part of stable ACP, so an agent may leave it out. */
const usageSchema = z.object({
  usage: z.object({
    inputTokens: z.number(),
    outputTokens: z.number(),
    totalTokens: z.number(),
    cachedReadTokens: z.number().nullish(),
    cachedWriteTokens: z.number().nullish(),
  }),
});

const EARLY_ENDS: Record<Exclude<acp.StopReason, "end_turn">, Failure> = {
  max_tokens: { code: "context_full", message: "The agent reached its model's token limit." },
  max_turn_requests: { code: "model_error", message: "The agent reached its limit of steps." },
  refusal: { code: "model_error", message: "The agent refused to go on." },
  cancelled: { code: "model_error", message: "The agent cancelled the turn." },
};

export class AcpTurn implements ConnectionListener {
  private readonly translator: Translator;
  private readonly interrupted = deferred<string>();

  constructor(
    private readonly session: AcpSession,
    private readonly request: TurnRequest,
    private readonly context: TurnContext,
    private readonly gatekeeper: Gatekeeper,
  ) {
    this.translator = new Translator(context);
  }

  async run(): Promise<TurnResult> {
    const { connection, info, tools, costSoFar: costBefore } = this.session;
    const prompt = await promptFor(this.request, this.session, this.translator.narrator);
    this.context.signal.throwIfAborted();
    this.context.emit({ type: "session", session: info });
    this.context.emit({ type: "turn_started" });

    connection.turn = this;
    tools.turn = this.context;
    const { sessionId } = info;
    const work = connection.ask((agent) => agent.request("session/prompt", { sessionId, prompt }));
    const response = await superviseTurn(work, this.context.signal, {
      interrupt: () => {
        this.interrupted.resolve("The turn was stopped.");
        return connection.ask((agent) => agent.notify("session/cancel", { sessionId }));
      },
      stop: () => connection.stop(),
      translator: this.translator,
    }).finally(() => (connection.turn = tools.turn = undefined));

    this.translator.finish();
    const tokens = usageOf(response);
    const usage = withCost(tokens ?? NO_USAGE, costBefore, this.session.costSoFar);
    if (tokens || usage.costUsd) this.context.emit({ type: "usage", usage });
    return this.result(response.stopReason);
  }

  updated({ sessionId, update }: acp.SessionNotification): void {
    if (sessionId !== this.session.info.sessionId) {
      this.translator.narrator.busy();
      return;
    }
    if (update.sessionUpdate === "usage_update" && update.cost?.currency === "USD") {
      this.session.costSoFar = update.cost.amount;
    }
    this.translator.translate(update);
  }

  async permit(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome> {
    const { toolCall, options } = request;
    const { runningTools } = this.translator;
    const call = { ...runningTools.get(toolCall.toolCallId), ...toolCall };
    const isOurs = this.session.tools.includes(call);
    const judged = isOurs ? undefined : this.gatekeeper.refusal(deedOf(call, this.request));
    const refusal = await Promise.race([judged, this.interrupted.promise]);
    if (this.context.signal.aborted) return { outcome: "cancelled" };
    // An agent need not report the end of a call that never began.
    if (refusal) runningTools.delete(toolCall.toolCallId);
    return outcomeOf(!refusal, options);
  }

  private result(stopReason: acp.StopReason): TurnResult {
    const { answer, narrator } = this.translator;
    if (this.context.signal.aborted) return { status: "interrupted" };
    if (stopReason === "max_tokens" && answer) {
      narrator.progress("notice", "The answer was cut off at the model's token limit.");
    } else if (stopReason !== "end_turn") {
      return { status: "failed", failure: EARLY_ENDS[stopReason] };
    }
    this.requireTools();
    this.session.isInstructed = true;
    return { status: "completed", text: answer };
  }

  /** After the turn, since an agent may start its servers as late as it likes. */
  private requireTools(): void {
    const { access, tools, cwd } = this.request.session;
    const hasNoOthers = access === "confined" && tools.length > 0;
    if (!hasNoOthers || this.session.tools.wereListed) return;
    throw unsupported(
      `The agent did not start the MCP server that has the bridge's tools. Allow it to in ${cwd}: Gemini CLI starts none until that folder is trusted.`,
    );
  }
}

function usageOf(response: acp.PromptResponse): TokenUsage | undefined {
  const usage = usageSchema.safeParse(response).data?.usage;
  if (!usage) return undefined;
  const { inputTokens, outputTokens, totalTokens } = usage;
  const [read, written] = [usage.cachedReadTokens ?? 0, usage.cachedWriteTokens ?? 0];
  // Agents differ on whether the input counts cached tokens. The total tells.
  const countsCached = totalTokens === inputTokens + outputTokens;
  return {
    inputTokens: countsCached ? inputTokens - read : inputTokens + written,
    cachedInputTokens: read,
    outputTokens,
  };
}
