import { setTimeout as delay } from "node:timers/promises";
import type { SessionInfo, SessionSpec, TurnRequest, TurnResult } from "../../protocol/turn";
import type { RuntimeInfo } from "../../protocol/worker";
import type { Adapter, TurnContext } from "../harness/adapter";
import { codingScript } from "./coding-script";
import { type CallTool, readPrompt } from "./reading";
import { reportScript } from "./report-script";

/** Slow enough for a person to follow. */
const PACE_MS = 60;
const STOCK_ANSWER = "I follow a script, so I cannot act on this. A real agent would answer here.";

function sessionOf({ key }: SessionSpec): SessionInfo {
  return { resume: key, sessionId: `scripted-${key}`, model: "none (scripted)" };
}

/** Plays a fixed script through the real tools. No model is involved, and it says so. */
export class DemoAdapter implements Adapter {
  start(): Promise<RuntimeInfo> {
    return Promise.resolve({
      runtime: "scripted demo",
      version: "1",
      capabilities: {
        tools: true,
        confined: true,
        webSearch: false,
        steer: false,
        goals: false,
        scripted: true,
      },
    });
  }

  checkLogin(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  async runTurn({ prompt, session }: TurnRequest, turn: TurnContext): Promise<TurnResult> {
    turn.emit({ type: "turn_started" });
    turn.emit({ type: "session", session: sessionOf(session) });
    const briefing = readPrompt(prompt);
    const script = session.tools.some(({ name }) => name === "file_edit")
      ? codingScript
      : reportScript;
    const play = script[briefing.phase ?? ""];
    if (!play)
      return { status: "completed", text: "I am a scripted worker, and only know the demo." };

    const call: CallTool = async (name, args) => {
      await delay(PACE_MS, undefined, { signal: turn.signal });
      turn.emit({ type: "progress", kind: "tool", text: name });
      return (await turn.callTool(name, args)).text;
    };
    for (const id of briefing.commentsToAnswer)
      await call("item_respond", { id, text: STOCK_ANSWER });
    const text = await play(briefing, call);
    turn.emit({ type: "text", itemId: "answer", delta: text });
    return { status: "completed", text };
  }

  openSession(session: SessionSpec): Promise<SessionInfo> {
    return Promise.resolve(sessionOf(session));
  }

  releaseSession(): Promise<void> {
    return Promise.resolve();
  }
}
