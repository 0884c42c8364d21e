import { setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { AgentFailure } from "../../../daemon/host/agent-failure";
import type { SessionSpec } from "../../../daemon/protocol/turn";
import type { TurnContext } from "../../../daemon/workers/harness/adapter";
import { runWorker } from "../../../daemon/workers/harness/run-worker";
import { Control } from "./control";
import { Sessions } from "./sessions";
import { type Report, stepsIn } from "./script";
import { takeSteps } from "./steps";
import { storedSessions } from "./stored";

const CAPABILITIES = {
  tools: true,
  confined: true,
  webSearch: false,
  steer: true,
  goals: true,
  scripted: true,
};

runWorker((settings, children) => {
  const control = new Control(process.argv[2], settings.generation);
  const sessions = new Sessions(control);
  const busyKeys = new Map<string, { turn: TurnContext; release: AbortController }>();

  function open(spec: SessionSpec) {
    if (busyKeys.has(spec.key)) sessions.refuseSecondWriter(spec.key);
    const id = sessions.open(spec);
    return { resume: { id }, sessionId: id, model: spec.model ?? settings.model };
  }

  return {
    async start() {
      const { start, capabilities } = control.behaviour();
      control.record("started", { settings });
      if (start === "crash") {
        console.error("Scripted crash at start.");
        process.exit(3);
      }
      if (start && "hold" in start) await control.hold(start.hold);
      if (start && "fail" in start) {
        throw new AgentFailure({ code: start.fail, message: `Scripted failure: ${start.fail}.` });
      }
      return {
        runtime: "scripted",
        version: "1",
        capabilities: { ...CAPABILITIES, ...capabilities },
      };
    },

    async checkLogin() {
      if (!control.behaviour().loggedOut) return undefined;
      throw new AgentFailure({ code: "logged_out", message: "Scripted: log in first." });
    },

    async runTurn(request, turn) {
      const { key, cwd, access } = request.session;
      const session = open(request.session);
      const { sessionId, model } = session;
      const history = sessions.addPrompt(sessionId, request.prompt);
      turn.onSteer(async (text) => {
        control.record("steered", { key, text });
        return true;
      });
      control.record("turn", { key, sessionId, prompt: request.prompt, request });
      turn.emit({ type: "session", session });
      turn.emit({ type: "turn_started" });

      const { agent, generation } = settings;
      const { pid, env } = process;
      const report = { agent, generation, pid, sessionId, history, model, cwd, access, env };
      const behaviour = control.behaviour();
      const steps = stepsIn(request.prompt) ?? behaviour.steps;
      const release = new AbortController();
      busyKeys.set(key, { turn, release });
      try {
        if (!steps && behaviour.module) {
          return await (await import(pathToFileURL(behaviour.module).href)).default(request, turn);
        }
        const scene = {
          turn,
          control,
          children,
          report: report as Report,
          released: release.signal,
        };
        return await takeSteps(steps ?? [{ say: request.prompt }], scene);
      } finally {
        busyKeys.delete(key);
      }
    },

    openSession: async (spec) => open(spec),

    async releaseSession(key) {
      const { holdRelease } = control.behaviour();
      if (holdRelease) await control.hold(holdRelease);
      const busy = busyKeys.get(key);
      if (busy && !busy.turn.signal.aborted) sessions.refuseSecondWriter(key);
      busy?.release.abort();
      while (busyKeys.has(key)) await delay(10);
      sessions.release(key);
    },

    stored: storedSessions(control, sessions),
    listCommands: async () => [{ name: "compact", description: "Make it shorter" }],

    drain: async () => control.record("drained"),
  };
});
