import { setTimeout as delay } from "node:timers/promises";
import type { AgentFailure } from "../../host/agent-failure";
import { deferred } from "../../host/deferred";
import { messageOf } from "../../host/errors";
import type { SessionInfo, SessionSpec } from "../../protocol/turn";
import { unsupported } from "../harness/adapter";
import type { AppServer, ThreadListener } from "./app-server";
import { meansSessionLost, resumeOf, sessionLost } from "./resume";
import { newThreadSettings } from "./thread-settings";
import type { Notification, Reply, ServerRequest } from "./wire";

const LOCK_WAIT_MS = 10_000;
const LOCK_RETRY_MS = 100;
const CLOSE_WAIT_MS = 10_000;

/** A thread that the app-server has loaded. No other process can write to it until it closes. */
export class Thread implements ThreadListener {
  /** The bridge's turn that is running on it. */
  turn: ThreadListener | undefined;
  private totalTokens = 0;
  private readonly closed = deferred<true>();

  static async load(server: AppServer, session: SessionSpec, settings: object): Promise<Thread> {
    const threadId = resumeOf(session)?.threadId;
    const loaded = threadId
      ? await resume(server, threadId, settings)
      : await server.request("thread/start", { ...settings, ...newThreadSettings(session) });
    return Thread.take(server, loaded, settings);
  }

  /** A new thread with the history of another, which is only read. */
  static async fork(server: AppServer, threadId: string, settings: object): Promise<Thread> {
    const forked = await server.request("thread/fork", {
      ...settings,
      threadId,
      excludeTurns: true,
    });
    return Thread.take(server, forked, settings);
  }

  private static async take(server: AppServer, loaded: Reply<"thread/start">, settings: object) {
    const thread = new Thread(server, loaded.thread.id, settings, loaded.model);
    server.listeners.set(thread.id, thread);
    thread.effort = loaded.reasoningEffort ?? (await defaultEffort(server, loaded.model));
    // Codex drops a field that it does not know, and would then use the user's own sandbox.
    if (loaded.sandbox.type !== "readOnly") {
      await thread.close();
      throw unsupported(`Codex ${server.version} did not apply the access level. Update Codex.`);
    }
    return thread;
  }

  private constructor(
    readonly server: AppServer,
    readonly id: string,
    readonly settings: object,
    private readonly model: string,
    private effort?: string,
  ) {}

  get info(): SessionInfo {
    const { id, model, effort } = this;
    return { resume: { threadId: id }, sessionId: id, model, effort };
  }

  /** Resolves once another process can load the thread. */
  async close(): Promise<void> {
    const unloaded = this.server.request("thread/unsubscribe", { threadId: this.id }).then(
      ({ status }) => status === "notLoaded" || this.closed.promise,
      () => this.closed.promise,
    );
    const closed = await Promise.race([unloaded, delay(CLOSE_WAIT_MS, false, { ref: false })]);
    // The lock must go even if that costs the other threads their turns.
    if (!closed) await this.server.stop();
    this.server.listeners.delete(this.id);
  }

  notified(notification: Notification | undefined): void {
    if (notification?.method === "thread/closed") this.closed.resolve(true);
    if (notification?.method === "thread/tokenUsage/updated") {
      // After a resume or a failed request, Codex repeats its last figures.
      const { totalTokens } = notification.params.tokenUsage.total;
      if (totalTokens === this.totalTokens) return;
      this.totalTokens = totalTokens;
    }
    if (notification?.method === "turn/started" && !this.turn) {
      // Nobody asked for this turn: a goal began it just as it was paused.
      void this.interrupt(notification.params.turn.id);
    }
    this.turn?.notified(notification);
  }

  asked(request: ServerRequest): Promise<unknown> | undefined {
    return this.turn?.asked(request);
  }

  crashed(failure: AgentFailure): void {
    this.closed.resolve(true);
    this.turn?.crashed(failure);
  }

  /** Codex refuses if the turn has just ended, which is as good. */
  async interrupt(turnId: string): Promise<void> {
    await this.server.request("turn/interrupt", { threadId: this.id, turnId }).catch(() => null);
  }
}

/** Does nothing where there is no active goal, or no goals at all. */
export async function pauseGoal(server: AppServer, threadId: string): Promise<void> {
  const current = await server.request("thread/goal/get", { threadId }).catch(() => undefined);
  if (current?.goal?.status !== "active") return;
  await server.request("thread/goal/set", { threadId, status: "paused" });
}

async function resume(
  server: AppServer,
  threadId: string,
  settings: object,
): Promise<Reply<"thread/resume">> {
  const deadline = performance.now() + LOCK_WAIT_MS;
  for (;;) {
    try {
      // A goal that a crash left active would start working the moment its thread is loaded.
      await pauseGoal(server, threadId);
      return await server.request("thread/resume", { ...settings, threadId, excludeTurns: true });
    } catch (error) {
      const message = messageOf(error);
      if (meansSessionLost(message)) throw sessionLost();
      if (!/active writer|is closing/.test(message)) throw error;
      if (performance.now() > deadline) {
        const advice = "Another Codex has this session open. Close it there, and try again.";
        throw new Error(advice, { cause: error });
      }
      await delay(LOCK_RETRY_MS);
    }
  }
}

async function defaultEffort(server: AppServer, model: string): Promise<string | undefined> {
  const list = await server.request("model/list", { includeHidden: true }).catch(() => undefined);
  return list?.data.find((entry) => entry.model === model)?.defaultReasoningEffort ?? undefined;
}
