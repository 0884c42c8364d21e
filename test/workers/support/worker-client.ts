import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { expect } from "vitest";
import {
  createMessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-jsonrpc/node";
import type { TurnHooks } from "../../../daemon/agents/agents";
import type { ParamsOf, ResultOf } from "../../../daemon/protocol/method";
import { request, serve } from "../../../daemon/client/rpc";
import type { SessionSpec, TurnEvent, TurnRequest } from "../../../daemon/protocol/turn";
import {
  turnEventNotification,
  turnEventParamsSchema,
  workerHostMethods,
  workerMethods,
} from "../../../daemon/protocol/worker";
import { eventually } from "../../support/daemon";

type Methods = typeof workerMethods;
type EventOf<Type> = Extract<TurnEvent, { type: Type }>;

export type TurnOptions = Partial<TurnRequest> & Partial<Omit<TurnHooks, "onEvent">>;

export class ObservedTurn {
  readonly id = randomUUID();
  readonly events: TurnEvent[] = [];
  result!: Promise<ResultOf<Methods["runTurn"]>>;
  ended = false;

  constructor(
    readonly session: SessionSpec,
    readonly options: TurnOptions,
  ) {}

  all<Type extends TurnEvent["type"]>(type: Type): EventOf<Type>[] {
    return this.events.filter((event): event is EventOf<Type> => event.type === type);
  }

  async seen(type: TurnEvent["type"]): Promise<void> {
    await eventually(() => expect(this.events.map((event) => event.type)).toContain(type));
  }

  /** What a reader of the stream is left with. */
  get streamedText(): string {
    const discarded = this.all("text_discarded").map(({ itemId }) => itemId);
    const kept = this.all("text").filter(({ itemId }) => !discarded.includes(itemId));
    return kept.map(({ delta }) => delta).join("");
  }
}

/** Plays the daemon to one worker process. */
export class WorkerClient {
  /** The runtime's processes, as the worker reports them. */
  readonly pids = new Set<number>();
  /** Where the worker broke the contract. */
  readonly violations: string[] = [];
  readonly process;
  readonly exited;
  private readonly connection;
  private readonly turns = new Map<string, ObservedTurn>();

  constructor(program: string, args: string[], env: Record<string, string>) {
    this.process = spawn(program, args, { env, stdio: ["pipe", "pipe", "inherit"] });
    this.connection = createMessageConnection(
      new StreamMessageReader(this.process.stdout),
      new StreamMessageWriter(this.process.stdin),
    );
    this.exited = once(this.process, "close").then(() => this.connection.dispose());
    this.connection.onNotification(turnEventNotification, (params) => this.record(params));
    const options = (turnId: string) => this.turns.get(turnId)!.options;
    serve(this.connection, workerHostMethods, {
      callTool: (call) => options(call.turnId).callTool!(call.name, call.arguments),
      requestPermission: async ({ turnId, request }) => ({
        allowed: (await options(turnId).requestPermission?.(request)) ?? false,
      }),
      askQuestion: async ({ turnId, question }) => ({
        answer: (await options(turnId).askQuestion?.(question)) ?? null,
      }),
      processStarted: ({ pid }) => (this.pids.add(pid), {}),
      processExited: ({ pid }) => (this.pids.delete(pid), {}),
    });
    this.connection.listen();
  }

  call<Name extends keyof Methods>(name: Name, params: ParamsOf<Methods[Name]>) {
    return request(this.connection, workerMethods[name], params);
  }

  /** Like the daemon, it stores new resume data in the session at once. */
  start(session: SessionSpec, prompt: string, options: TurnOptions = {}): ObservedTurn {
    const turn = new ObservedTurn(session, options);
    this.turns.set(turn.id, turn);
    turn.result = this.call("runTurn", { turnId: turn.id, session, prompt, ...options });
    turn.result.then(
      () => (turn.ended = true),
      () => undefined,
    );
    return turn;
  }

  /** Runs a turn that has to complete. */
  async complete(session: SessionSpec, prompt: string, options: TurnOptions = {}) {
    const turn = this.start(session, prompt, options);
    const result = await turn.result;
    if (result.status !== "completed") expect.fail(JSON.stringify(result));
    return Object.assign(turn, { text: result.text, structured: result.structured });
  }

  /** Runs a turn that has to fail. */
  async failure(session: SessionSpec, prompt: string, options: TurnOptions = {}) {
    const result = await this.start(session, prompt, options).result;
    if (result.status !== "failed") expect.fail(JSON.stringify(result));
    return result.failure;
  }

  async release({ key }: SessionSpec): Promise<void> {
    await this.call("releaseSession", { key });
  }

  async interrupt(turn: ObservedTurn) {
    await this.call("interrupt", { turnId: turn.id });
    return turn.result;
  }

  async shutDown(): Promise<void> {
    const running = this.process.exitCode === null && this.process.signalCode === null;
    if (running) await this.call("shutdown", {}).catch(() => undefined);
    await this.exited;
  }

  private record(params: unknown): void {
    const { data } = turnEventParamsSchema.safeParse(params);
    const turn = data && this.turns.get(data.turnId);
    if (!data || !turn || turn.ended) {
      this.violations.push(`A malformed or late event: ${JSON.stringify(params)}`);
      return;
    }
    turn.events.push(data.event);
    if (data.event.type === "session") turn.session.resume = data.event.session.resume;
  }
}
