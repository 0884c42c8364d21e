import { randomUUID } from "node:crypto";
import type * as vscode from "vscode";
import { connectToDaemon, type DaemonClient } from "../../daemon/client/client";
import { messageOf } from "../../daemon/host/errors";
import { commandInWords } from "../../daemon/present/coding-wording";
import { asLabel } from "../../daemon/present/options/naming";
import { excerpt } from "../../daemon/present/plain-text";
import type { TrialEvent } from "../../daemon/protocol/coding";
import { codingMethods } from "../../daemon/protocol/coding-api";
import type { DaemonLink } from "../daemon/link";
import type { TrialOrder, TrialState } from "./form/facts";

const MEMORY_KEY = "trials";
const KEPT = 20;
const LINE_CHARACTERS = 100;

type Ended = Extract<TrialState, { at: number }>;

/** One composer's trial runs. The latest results are kept for the workspace. */
export class Trials {
  private latest: { key: string; state: TrialState; client?: DaemonClient } | undefined;

  constructor(
    private readonly link: DaemonLink,
    private readonly memory: vscode.Memento,
    private readonly onChange: () => void,
  ) {}

  stateOf(order: TrialOrder): TrialState | undefined {
    const key = JSON.stringify(order);
    return this.latest?.key === key ? this.latest.state : this.ended.get(key);
  }

  /** It has a connection of its own, since the daemon ends a trial when its caller leaves. */
  async run(order: TrialOrder): Promise<void> {
    this.stop();
    const attempt: NonNullable<Trials["latest"]> = {
      key: JSON.stringify(order),
      state: { progress: "Preparing a copy…" },
    };
    this.latest = attempt;
    this.onChange();
    let step = "";
    const show = (event: TrialEvent) => {
      if (event.type === "started") step = `${commandInWords(event)}…`;
      const line = event.type === "output" ? excerpt(event.line, LINE_CHARACTERS) : "";
      if (step !== "") attempt.state = { progress: `${step} ${line}` };
      this.onChange();
    };
    try {
      const client = (attempt.client = await connectToDaemon(this.link.paths));
      const subject = randomUUID();
      await client.subscribe({ topic: "trial", subject }, (event) => {
        if (event.topic === "trial") show(event.payload);
      });
      if (this.latest !== attempt) return;
      const request = { ...order, subject, searchPath: process.env.PATH };
      const trial = await client.call(codingMethods.trial, request);
      await this.keep(order, { trial, at: Date.now() });
      if (this.latest === attempt) this.latest = undefined;
    } catch (error) {
      attempt.state = { error: messageOf(error, asLabel) };
    } finally {
      attempt.client?.close();
    }
  }

  stop(): void {
    this.latest?.client?.close();
    this.latest = undefined;
  }

  async save(order: TrialOrder): Promise<void> {
    const ended = this.ended.get(JSON.stringify(order));
    if (!ended) return;
    const { folder, commands } = ended.trial;
    await this.link.call(codingMethods.saveCommands, { folder, commands });
    await this.keep(order, { ...ended, isSaved: true });
  }

  logOf(order: TrialOrder): string | undefined {
    return this.ended.get(JSON.stringify(order))?.trial.steps.find(({ tail }) => tail)?.logFile;
  }

  private get ended(): Map<string, Ended> {
    return new Map(this.memory.get<[string, Ended][]>(MEMORY_KEY, []));
  }

  private async keep(order: TrialOrder, result: Ended): Promise<void> {
    const results = [...this.ended.set(JSON.stringify(order), result)];
    await this.memory.update(MEMORY_KEY, results.slice(-KEPT));
  }
}
