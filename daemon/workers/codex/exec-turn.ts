import * as z from "zod";
import { NO_USAGE } from "../../host/usage";
import type {
  Failure,
  SessionInfo,
  TokenUsage,
  TurnRequest,
  TurnResult,
} from "../../protocol/turn";
import type { TurnContext } from "../harness/adapter";
import { type Child, crashOf } from "../harness/children";
import { readJsonLines } from "../harness/json-lines";
import { Narrator } from "../harness/narrator";
import { failureOf } from "./failures";
import { completed } from "./translator";
import { meansSessionLost, type Resume, resumeOf, sessionLost } from "./resume";

const itemSchema = z.object({
  id: z.string(),
  type: z.string(),
  text: z.string().default(""),
  command: z.string().optional(),
});

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.literal("turn.started") }),
  z.object({ type: z.literal("item.started"), item: itemSchema }),
  z.object({ type: z.literal("item.completed"), item: itemSchema }),
  z.object({
    type: z.literal("turn.completed"),
    usage: z.object({
      input_tokens: z.number(),
      cached_input_tokens: z.number(),
      output_tokens: z.number(),
    }),
  }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal("error"), message: z.string() }),
]);

/** Prompts a `codex exec --json` process and follows it to its end. */
export async function runExecTurn(
  child: Child,
  prompt: string,
  request: TurnRequest,
  turn: TurnContext,
  model: Pick<SessionInfo, "model" | "effort">,
): Promise<TurnResult> {
  const narrator = new Narrator(turn);
  const previous = resumeOf(request.session);
  const seen: { threadId: string; answer: string; done?: true; failure?: Failure } = {
    threadId: "",
    answer: "",
  };
  const announce = (resume: Resume) =>
    turn.emit({ type: "session", session: { resume, sessionId: resume.threadId, ...model } });

  function receive(event: z.infer<typeof eventSchema> | undefined): void {
    narrator.busy();
    switch (event?.type) {
      case "thread.started":
        seen.threadId = event.thread_id;
        return;
      case "turn.started":
        announce({ threadId: seen.threadId });
        turn.emit({ type: "turn_started" });
        return;
      case "item.started":
        if (event.item.command) narrator.tool(`Running ${event.item.command}`);
        return;
      case "item.completed":
        if (event.item.type === "reasoning") narrator.progress("thinking", event.item.text);
        if (event.item.type !== "agent_message") return;
        seen.answer = event.item.text;
        narrator.complete(event.item.id, event.item.text);
        return;
      case "turn.completed": {
        const usage = {
          inputTokens: event.usage.input_tokens - event.usage.cached_input_tokens,
          cachedInputTokens: event.usage.cached_input_tokens,
          outputTokens: event.usage.output_tokens,
        };
        const before = previous ? previous.usage : NO_USAGE;
        if (before) turn.emit({ type: "usage", usage: difference(usage, before) });
        seen.done = true;
        announce({ threadId: seen.threadId, usage });
        return;
      }
      case "turn.failed":
        seen.failure ??= failureOf(event.error);
        return;
      case "error":
        if (failureOf(event).code !== "logged_out") return;
        seen.failure = failureOf(event);
        void child.stop();
    }
  }

  const stop = () => void child.stop();
  turn.signal.addEventListener("abort", stop);
  if (turn.signal.aborted) stop();
  else child.stdin.end(prompt);
  await readJsonLines(child, (value) => receive(eventSchema.safeParse(value).data));

  if (seen.done) return completed(seen.answer, request);
  if (turn.signal.aborted) return { status: "interrupted" };
  if (seen.failure) return { status: "failed", failure: seen.failure };
  throw !seen.threadId && meansSessionLost(child.stderrTail())
    ? sessionLost()
    : crashOf("Codex", child);
}

function difference(total: TokenUsage, before: TokenUsage): TokenUsage {
  return {
    inputTokens: total.inputTokens - before.inputTokens,
    cachedInputTokens: total.cachedInputTokens - before.cachedInputTokens,
    outputTokens: total.outputTokens - before.outputTokens,
  };
}
