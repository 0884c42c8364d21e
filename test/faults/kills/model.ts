import { setTimeout as delay } from "node:timers/promises";
import { readPrompt } from "../../../daemon/workers/demo/reading";
import { playCoding } from "../../support/coding-script";
import { playCleanReport } from "../../support/report-script";
import { type ScriptedTurn, turns } from "../../support/scripted-model";

/** Keeps a turn open long enough to be killed in. */
const THINKING_MS = 300;

export function answerTo(request: string): string {
  return `The answer to ${request}.`;
}

/** The scripted model's part, and its own record of what it was asked and what it approved. */
export class Witness {
  readonly requests: string[] = [];
  /** Those that it played to their end. */
  seatTurns = 0;
  private readonly approvals: { isInitiator: boolean; id?: string; goal?: string }[] = [];

  readonly script = turns((turn) =>
    turn.tools.includes("collaboration_status") ? this.sit(turn) : this.chat(turn),
  );

  /** A reviewer's prompt gives the start of the id. An author that approves as it submits has none. */
  sawBothApprove(candidateId: string, runsGoal: string): boolean {
    const approvals = this.approvals.filter(({ id, goal }) =>
      id === undefined ? goal === runsGoal : candidateId.startsWith(id),
    );
    return new Set(approvals.map(({ isInitiator }) => isInitiator)).size === 2;
  }

  private async sit(turn: ScriptedTurn): Promise<string> {
    const { phase, depth, isInitiator, candidateId } = readPrompt(turn.prompt);
    if (phase === "review") this.approvals.push({ isInitiator, id: candidateId! });
    else if (depth !== "thorough" && phase !== "analysis") {
      this.approvals.push({ isInitiator, goal: /Goal \d+/.exec(turn.prompt)![0] });
    }
    const play = turn.tools.includes("file_edit") ? playCoding : playCleanReport;
    const answer = await play(turn);
    this.seatTurns++;
    return answer;
  }

  private chat({ prompt }: ScriptedTurn) {
    // The last, since a runtime may send a request that was cut off along with the next.
    const request = prompt.match(/request-\d+/g)?.at(-1);
    if (request) this.requests.push(request);
    const answer = answerTo(request ?? "the routine");
    return { text: [answer.slice(0, 4), delay(THINKING_MS), answer.slice(4)] };
  }
}
