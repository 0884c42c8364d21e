import {
  createMessageConnection,
  type MessageConnection,
  StreamMessageReader,
} from "vscode-jsonrpc/node";
import { encodeFrame } from "../../client/frames";
import { failureOf } from "../../host/agent-failure";
import { turnOffOptimizer } from "../../host/optimizer";
import type { Handlers } from "../../protocol/method";
import { request, serve } from "../../client/rpc";
import { immediateWriter } from "../../client/rpc-link";
import type { Failure, TurnRequest, TurnResult } from "../../protocol/turn";
import { WORKER_PROTOCOL_VERSION, workerHostMethods, workerMethods } from "../../protocol/worker";
import { type Adapter, type CreateAdapter, unsupported } from "./adapter";
import { Children } from "./children";
import { LiveTurn } from "./live-turn";

/** Serves the worker contract on stdio around an adapter, until told to stop or orphaned. */
export function runWorker(createAdapter: CreateAdapter): void {
  turnOffOptimizer();
  // It made an editor's runtime act as Node for this process. The agent must not inherit it.
  delete process.env.ELECTRON_RUN_AS_NODE;
  const daemon = createMessageConnection(
    new StreamMessageReader(process.stdin),
    immediateWriter((message) => process.stdout.write(encodeFrame(message))),
  );
  const children = new Children({
    started: (pid) => request(daemon, workerHostMethods.processStarted, { pid }),
    exited: (pid) => {
      request(daemon, workerHostMethods.processExited, { pid }).catch(() => undefined);
    },
  });
  const exit = (code: number) => void children.stopAll().finally(() => process.exit(code));

  serve(daemon, workerMethods, createHandlers(daemon, children, createAdapter));
  daemon.onClose(() => exit(0));
  process.on("SIGTERM", () => exit(0));
  process.on("uncaughtException", (error) => {
    console.error(error);
    exit(1);
  });
  // With the daemon dead, writing to it fails; that must not cut the clean-up short.
  process.stdout.on("error", () => exit(0));
  process.stderr.on("error", () => undefined);
  daemon.listen();
}

function createHandlers(
  daemon: MessageConnection,
  children: Children,
  createAdapter: CreateAdapter,
): Handlers<typeof workerMethods> {
  const turns = new Map<string, LiveTurn>();
  let initialized: Adapter | undefined;

  function adapter(): Adapter {
    if (!initialized) throw new Error("The worker has not been initialized.");
    return initialized;
  }

  async function runTurn(turnRequest: TurnRequest): Promise<TurnResult> {
    const turn = new LiveTurn(daemon, turnRequest.turnId);
    turns.set(turnRequest.turnId, turn);
    try {
      return await adapter().runTurn(turnRequest, turn);
    } catch (error) {
      if (turn.signal.aborted) return { status: "interrupted" };
      return { status: "failed", failure: failureOf(error) };
    } finally {
      turn.end();
      turns.delete(turnRequest.turnId);
    }
  }

  return {
    initialize: (settings) =>
      orRefusal(async () => {
        if (settings.protocolVersion !== WORKER_PROTOCOL_VERSION) {
          throw new Error("This worker is of another version than the daemon. Restart the daemon.");
        }
        initialized = createAdapter(settings, children);
        return { info: await initialized.start() };
      }),
    checkLogin: () => orRefusal(async () => ({ login: await adapter().checkLogin() })),
    runTurn,
    steer: async ({ turnId, text }) => ({
      accepted: (await turns.get(turnId)?.steer(text)) ?? false,
    }),
    interrupt: ({ turnId }) => {
      turns.get(turnId)?.interrupt();
      return {};
    },
    openSession: (spec) => orRefusal(async () => ({ session: await adapter().openSession(spec) })),
    releaseSession: async ({ key }) => {
      await adapter().releaseSession(key);
      return {};
    },
    terminalCommand: (spec) =>
      orRefusal(async () => ({ command: await offered(adapter().stored?.terminal(spec)) })),
    readSession: (wanted) =>
      orRefusal(async () => ({ history: await offered(adapter().stored?.read(wanted)) })),
    listSessions: ({ limit }) =>
      orRefusal(async () => ({ sessions: await offered(adapter().stored?.list?.(limit)) })),
    copySession: ({ id, session }) =>
      orRefusal(async () => ({ session: await offered(adapter().stored?.copy?.(id, session)) })),
    listCommands: (spec) =>
      orRefusal(async () => ({ commands: await offered(adapter().listCommands?.(spec)) })),
    health: () => ({}),
    drain: async () => {
      await adapter().drain?.();
      return {};
    },
    shutdown: async () => {
      await children.stopAll();
      // Exit once the answer below has been written.
      setTimeout(() => process.exit(0), 20);
      return {};
    },
  };
}

function offered<Result>(answer: Promise<Result> | undefined): Promise<Result> {
  return answer ?? Promise.reject(unsupported("This worker does not have that capability."));
}

async function orRefusal<Result extends object>(
  attempt: () => Promise<Result>,
): Promise<({ ok: true } & Result) | { ok: false; failure: Failure }> {
  try {
    return { ok: true, ...(await attempt()) };
  } catch (error) {
    return { ok: false, failure: failureOf(error) };
  }
}
