import * as z from "zod";
import type { Logger } from "../host/log";
import { BridgeError } from "../protocol/errors";
import { serve } from "../client/rpc";
import type { RateLimit } from "../protocol/turn";
import {
  turnEventNotification,
  turnEventParamsSchema,
  workerHostMethods,
} from "../protocol/worker";
import type { ProcessFamily } from "./process-ledger";
import { descendsFrom, listProcesses } from "./process-table";
import { NO_LIVE_TURN, type Turn } from "./turn";
import type { WorkerProcess } from "./worker-process";

interface Parts {
  worker: WorkerProcess;
  family: ProcessFamily;
  turns: ReadonlyMap<string, Turn>;
  listener: { onRateLimits(limits: RateLimit[]): void };
  log: Logger;
}

/** Answers what a worker sends. It can speak only for its own turns and its own processes. */
export function serveWorker({ worker, family, turns, listener, log }: Parts): void {
  worker.connection.onNotification(turnEventNotification, (params: unknown) => {
    const parsed = turnEventParamsSchema.safeParse(params);
    if (!parsed.success) {
      log.warn({ problem: z.prettifyError(parsed.error) }, "Dropped a malformed turn event");
      return;
    }
    const { turnId, event } = parsed.data;
    const turn = turns.get(turnId);
    if (!turn || event.type === "worker_assigned") return;
    if (event.type === "rate_limits") listener.onRateLimits(event.limits);
    turn.emit(event);
  });

  serve(worker.connection, workerHostMethods, {
    callTool: (call) => turns.get(call.turnId)?.callTool(call.name, call.arguments) ?? NO_LIVE_TURN,
    requestPermission: async ({ turnId, request }) => ({
      allowed: (await turns.get(turnId)?.requestPermission(request)) ?? false,
    }),
    askQuestion: async ({ turnId, question }) => ({
      answer: (await turns.get(turnId)?.askQuestion(question)) ?? null,
    }),
    async processStarted({ pid }) {
      const rows = await listProcesses();
      const hasEnded = !rows.some((row) => row.pid === pid);
      if (hasEnded) return {};
      if (!descendsFrom(rows, pid, worker.pid)) {
        throw new BridgeError("invalid_input", `This worker did not start process ${pid}.`);
      }
      await family.add(pid);
      return {};
    },
    // The ledger drops a process when it sees it gone, not on a worker's word.
    processExited({ pid }) {
      log.debug({ child: pid }, "A runtime process exited");
      return {};
    },
  });
}
