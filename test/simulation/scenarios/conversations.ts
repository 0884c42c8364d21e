import { gitHistory } from "../../../daemon/app/git-history";
import { Conversations } from "../../../daemon/conversations/conversations";
import { conversationMethods } from "../../../daemon/protocol/conversation-api";
import { parseParams } from "../../../daemon/client/rpc";
import type { Disk } from "../disk";
import { Fleet } from "../fleet";
import { AGENTS, type Services } from "../services";
import type { Scenario } from "../simulate";
import type { HeardTurn } from "../worker";
import type { World } from "../world";

const THREADS = ["a", "b", "c"];

interface Request {
  method: "send" | "steer";
  thread: string;
  text: string;
  /** Those of its thread that had been acknowledged when it was first sent. */
  after: Request[];
  turnId?: string;
  heard?: HeardTurn;
  ended?: string;
}

/** Three threads on two agents that are reloaded all the time. */
export class ConversationScenario implements Scenario {
  readonly stormMs = 25_000;
  private readonly fleet: Fleet;
  private readonly requests = new Map<string, Request>();
  private readonly stoppedThreads = new Set<string>();
  private readonly sleptThrough = new Set<string>();
  private service: Conversations;
  private lastRequests: Request[] | undefined;

  constructor(
    private readonly world: World,
    private readonly disk: Disk,
  ) {
    this.fleet = new Fleet(world, async (turn) => this.hear(turn));
  }

  boot(services: Services): void {
    this.service = new Conversations({
      ...services,
      agents: this.fleet.boot(services),
      attachmentsDir: "/simulated/attachments",
      changeTracker: { rootOf: () => undefined },
      artifactsDir: "/simulated/artifacts",
      checkoutsDir: "/simulated/checkouts",
      history: gitHistory,
      protectedPaths: [],
    } as any);
    void this.service.start();
  }

  act(): void {
    const { world } = this;
    const { random } = world;
    const thread = random.pick(THREADS);
    if (random.chance(0.5)) this.send(this.newRequest("send", thread));
    if (world.fault("steering", 0.1)) this.send(this.newRequest("steer", thread));
    if (this.requests.size > 0 && world.fault("request is repeated", 0.2)) {
      const all = [...this.requests.values()];
      this.send(random.chance(0.5) ? all.at(-1) : random.pick(all));
    }
    if (world.fault("stop", 0.05)) {
      this.stoppedThreads.add(thread);
      this.call("stop", { thread });
    }
    if (world.fault("agent is switched", 0.05)) {
      this.call("configure", { thread, agent: random.pick(AGENTS) });
    }
    if (world.fault("new session", 0.02)) this.call("newSession", { thread });
    if (world.fault("reload", 0.2)) this.fleet.reload();
  }

  check(isNewlySaved: boolean): void {
    if (!isNewlySaved) return;
    const rows = this.disk.query("SELECT text, status, answer, failure FROM thread_turns");
    const byText = new Map(rows.map((row) => [row.text, row]));
    this.world.check(byText.size === rows.length, "A repeated request is stored twice.");
    for (const request of this.requests.values()) {
      const row = byText.get(request.text);
      if (row) this.checkStored(request, row);
      else this.world.check(!request.turnId && !request.heard, `${request.text} is lost.`);
    }
  }

  settle(): string | undefined {
    this.fleet.reloadFailed();
    this.sleepThroughLongLimits();
    const open = [...this.requests.values()].filter(({ ended }) => !ended);
    for (const request of open.filter(({ turnId }) => !turnId)) this.send(request);
    if (open.length > 0) return open[0].text;
    if (!this.fleet.isSettled) return "a worker";

    if (!this.lastRequests) {
      this.lastRequests = THREADS.map((thread) => this.newRequest("send", thread));
      return "the last requests";
    }
    for (const { text, ended } of this.lastRequests) {
      this.world.check(ended === "completed", `With no fault left, ${text} ended as ${ended}.`);
    }
  }

  /** A clock that is behind puts a reset far off. After six hours it must be tried anyway. */
  private sleepThroughLongLimits(): void {
    const { world } = this;
    for (const { holds } of this.disk.query("SELECT holds FROM threads")) {
      const [hold] = JSON.parse(holds as string);
      const isFarOff = hold?.until > world.wallTime + 120_000 && hold.triedAt <= world.wallTime;
      if (!isFarOff || this.sleptThrough.has(hold.turn)) continue;
      this.sleptThrough.add(hold.turn);
      world.check(!hold.resetIsKnown || world.clockErrorMs < 0, "A limit outlasts its reset.");
      world.count(hold.resetIsKnown ? "limits put off by a wrong clock" : "long guessed limits");
      world.sleep(6 * 3_600_000);
    }
  }

  private checkStored(request: Request, { status, answer, failure }): void {
    const { world } = this;
    const { text, heard, ended } = request;
    if (ended) return world.check(status === ended, `${text} was ${ended}, and is now ${status}.`);
    if (status === "queued" || status === "running") return;
    request.ended = status;
    world.count(`turns ${status}`);
    if (status === "completed") {
      const isTrue = heard?.ending?.status === "completed" && heard.ending.text === answer;
      world.check(isTrue, `No worker gave the stored answer to ${text}.`);
    } else if (status === "merged") {
      const wasTaken = this.fleet.heard.some(({ steering }) => steering.includes(text));
      world.check(wasTaken && !heard, `${text} counts as steering, which it was not.`);
    } else if (status === "failed") {
      world.check(!failure.includes("usage_limit"), `${text} failed at a usage limit.`);
    } else if (status === "stopped") {
      world.check(this.stoppedThreads.has(request.thread), `Nobody stopped ${text}.`);
    }
  }

  private hear(turn: HeardTurn): string {
    const { world } = this;
    const [text, ...steering] = turn.prompt.split("\n").filter((line) => this.requests.has(line));
    const request = this.requests.get(text);
    // Only a usage limit, by the worker's own record, lets a request be heard again.
    const earlier = request.heard?.ending;
    const wasHeld = earlier?.status === "failed" && earlier.failure.code === "usage_limit";
    world.check(!request.heard || wasHeld, `${request.text} was run twice.`);
    if (wasHeld) world.count("turns run again after a limit");
    const taken = this.fleet.heard.flatMap((each) => each.steering);
    world.check(
      steering.every((words) => taken.includes(words)),
      `${text} has foreign steering.`,
    );
    request.heard = turn;
    // Steering that the running turn did not take is meant to go first.
    for (const { method, text, heard, after } of this.requests.values()) {
      const overtook = method === "send" && heard && after.includes(request);
      world.check(!overtook, `${text} overtook ${request.text}.`);
    }
    return world.token("answer");
  }

  private newRequest(method: Request["method"], thread: string): Request {
    const after = [...this.requests.values()].filter(
      (earlier) => earlier.thread === thread && earlier.turnId,
    );
    const request = { method, thread, text: this.world.token("request"), after };
    this.requests.set(request.text, request);
    return request;
  }

  private send(request: Request): void {
    const { thread, text } = request;
    // Steering is refused in a thread that does not exist.
    const method = this.world.isStormy ? request.method : "send";
    this.call(method, { thread, text, idempotencyKey: text }, ({ id }) => {
      this.world.check(id === (request.turnId ?? id), `${text} was acknowledged as two turns.`);
      request.turnId = id;
    });
  }

  private call(name: string, params: any, onAnswer?: (answer: any) => void): void {
    const send = () => this.service[name](parseParams(conversationMethods[name], params));
    this.world.request(`${name} ${params.thread} ${params.text ?? ""}`, send, onAnswer);
  }
}
