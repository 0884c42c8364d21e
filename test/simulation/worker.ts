import { deferred } from "../../daemon/host/deferred";
import type { ToolResult, TurnRequest, TurnResult } from "../../daemon/protocol/turn";
import { failed, prose } from "../collaboration/fake-agents";
import type { Fleet } from "./fleet";
import { type Answer, Link } from "./link";
import type { World } from "./world";

const capabilities = { tools: true, confined: true, webSearch: true, steer: true, goals: false };
const INFO = {
  runtime: "simulated",
  version: "1",
  capabilities: { ...capabilities, scripted: true },
};
const FAILURES = ["model_error", "logged_out", "context_full", "usage_limit"] as const;

/** A worker's own record of a turn. The oracles judge the daemon by these. */
export interface HeardTurn extends TurnRequest {
  /** The tool calls that it sent before it answered. */
  calls: { name: string; args: any; result?: ToolResult }[];
  steering: string[];
  ending?: TurnResult;
  call(name: string, args: object): Promise<string>;
  end(result: TurnResult): void;
}

/** A worker process and its runtime, behind the worker contract. */
export class Worker {
  readonly pid = 0;
  readonly connection: Link;
  agent = "";
  generation = 0;
  private readonly exit = deferred();
  private readonly close = deferred<string>();
  readonly exited = this.exit.promise;
  readonly closed = this.close.promise;
  private isDead = false;
  private readonly running = new Map<string, HeardTurn>();
  private readonly toldToStop = new Set<string>();

  constructor(
    private readonly world: World,
    private readonly fleet: Fleet,
  ) {
    this.connection = new Link(world, (method, params, answer) => {
      if (method === "turn/run") fleet.checkIsNewest(this);
      return () => {
        if (this.isDead) return;
        if (method !== "health") world.note(`${this.name} gets ${method} ${subjectOf(params)}`);
        this.methods[method](params, (result) => this.isDead || answer(result));
      };
    });
  }

  get name(): string {
    return `${this.agent}#${this.generation}`;
  }

  hasExited = () => this.isDead;

  kill = () => {
    if (this.isDead) return;
    this.isDead = true;
    this.world.note(`${this.name} exits`);
    this.exit.resolve();
    this.connection.carry("up", () => this.close.resolve("exited."));
  };

  private readonly methods: Record<string, (params: any, answer: Answer) => void> = {
    initialize: ({ agent, generation }, answer) => {
      Object.assign(this, { agent, generation });
      if (this.world.fault("worker dies as it starts", 0.05)) return this.kill();
      const isBroken = this.world.fault("worker refuses to start", 0.05);
      const refusal = { ok: false, failure: { code: "internal", message: "Broken." } };
      this.soon(() => answer(isBroken ? refusal : { ok: true, info: INFO }));
    },
    "login/check": (_, answer) => answer({ ok: true }),
    health: (_, answer) => answer({}),
    drain: (_, answer) => answer({}),
    "turn/run": (request, answer) => void this.run(request, answer),
    "turn/steer": ({ turnId, text }, answer) => {
      const turn = this.world.random.chance(0.7) ? this.running.get(turnId) : undefined;
      turn?.steering.push(text);
      answer({ accepted: turn !== undefined });
    },
    "turn/interrupt": ({ turnId }, answer) => {
      this.toldToStop.add(turnId);
      answer({});
      if (this.world.fault("worker ignores an interrupt", 0.3)) return;
      this.soon(() => this.running.get(turnId)?.end({ status: "interrupted" }));
    },
    "session/open": ({ key, resume }, answer) => {
      this.fleet.openSession(key, this);
      this.soon(() => answer({ ok: true, session: { resume, sessionId: resume } }));
    },
    "session/release": ({ key }, answer) => {
      if (this.world.fault("worker keeps a session", 0.08)) return answer(new Error("No."));
      this.soon(() => {
        for (const turn of this.turnsOf(key)) turn.end({ status: "interrupted" });
        this.fleet.closeSession(key, this);
        answer({});
      });
    },
    shutdown: (_, answer) => {
      const cut = [...this.running.keys()].filter((id) => !this.toldToStop.has(id));
      this.world.check(cut.length === 0, `${this.name} was shut down under turn ${cut}.`);
      answer({});
      if (!this.world.fault("worker ignores shutdown", 0.1)) this.soon(this.kill);
    },
  };

  private async run(request: TurnRequest, answer: Answer): Promise<void> {
    const { world, fleet } = this;
    const { turnId, session } = request;
    world.check(this.turnsOf(session.key).length === 0, `${session.key} has two turns at once.`);
    if (session.resume && world.fault("session is lost", 0.03))
      return answer(failed("session_lost"));
    fleet.openSession(session.key, this);

    const turn: HeardTurn = {
      ...request,
      calls: [],
      steering: [],
      call: (name, args) => this.callTool(turn, name, args),
      end: (result) => {
        if (this.isDead || !this.running.delete(turnId)) return;
        world.note(`${this.name} ends ${turnId}: ${JSON.stringify(result)}`);
        turn.ending = result;
        answer(result);
      },
    };
    this.running.set(turnId, turn);
    fleet.heard.push(turn);
    const resume = session.resume ?? world.token("session");
    const event = { type: "session", session: { resume, sessionId: resume } };
    void this.connection.toDaemon("turn/event", { turnId, event });

    const text = await fleet.play(turn);
    await world.pause(world.fault("turn is long", 0.06) ? 6000 : world.random.below(600));
    if (world.fault("turn hangs", 0.02)) return;
    if (world.fault("worker dies in a turn", 0.03)) return this.kill();
    turn.end(this.failure() ?? prose(text));
  }

  private failure(): TurnResult | undefined {
    const { world } = this;
    if (world.fault("usage limit", 0.03)) return failed("usage_limit", world.trueTime + 90_000);
    return world.fault("turn fails", 0.05) ? failed(world.random.pick(FAILURES)) : undefined;
  }

  private async callTool(turn: HeardTurn, name: string, args: object): Promise<string> {
    await this.world.pause(this.world.random.below(300));
    if (this.isDead) return "";
    const isLate = turn.ending !== undefined;
    const call: HeardTurn["calls"][number] = { name, args };
    if (!isLate) turn.calls.push(call);
    const { turnId } = turn;
    call.result = await this.connection.toDaemon("tool/call", { turnId, name, arguments: args });
    const { text, isError } = call.result;
    this.world.note(`${turnId} ${name} ${args["verdict"] ?? ""}: ${text.slice(0, 90)}`);
    this.world.check(isError || !isLate, `${name} worked after turn ${turnId} had ended.`);
    return text;
  }

  private turnsOf(key: string): HeardTurn[] {
    return [...this.running.values()].filter(({ session }) => session.key === key);
  }

  private soon(work: () => void): void {
    this.world.whileAlive(this.world.random.below(400), () => this.isDead || work());
  }
}

function subjectOf(params: any): string {
  const phase = /^Phase: .*\n.*/m.exec(params.prompt ?? "")?.[0].replace("\n", ", ");
  return [params.turnId, params.key ?? params.session?.key, phase].filter(Boolean).join(" ");
}
