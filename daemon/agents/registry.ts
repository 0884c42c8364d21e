import { join } from "node:path";
import { type AgentConfig, agentSectionSchema } from "../config/schema";
import { AgentFailure, DAEMON_STOPPING } from "../host/agent-failure";
import { messageOf } from "../host/errors";
import { statsOf } from "../host/read";
import type { AgentEvent, AgentStatus } from "../protocol/agents-api";
import { BridgeError } from "../protocol/errors";
import type { Failure } from "../protocol/turn";
import { type Login, type RuntimeInfo, workerMethods } from "../protocol/worker";
import { Agent } from "./agent";
import {
  type Agents,
  DEMO_AGENTS,
  type RunningTurn,
  type TurnHooks,
  type TurnOrder,
} from "./agents";
import { consult, type Question, type QuestionParams } from "./consult";
import type { RegistryContext } from "./context";
import { isDemo } from "./launch";
import { Turn } from "./turn";
import { ChangeDetector, configFingerprint, keepLooking } from "./watch";

/** Keeps the agents in step with the config, and sends each request to its agent. */
export class Registry implements Agents {
  /** One that left the config stays here, so that it returns with its numbers and its guards. */
  private readonly agents = new Map<string, Agent>();
  private listed: string[] = [];
  configProblem: string | undefined;
  private readonly configFile = new ChangeDetector();
  /** The config file as it was when it was last read. */
  private stampRead: string;
  private readonly announced = new Map<string, string>();
  private announcement: NodeJS.Immediate | undefined;
  private readonly stopWatching: () => void;
  private disposal: Promise<void> | undefined;

  constructor(private readonly context: RegistryContext) {
    for (const name of DEMO_AGENTS) this.add(demoConfig(name, context));
    this.stampRead = stampOf(context.config.path);
    this.adoptConfig();
    for (const status of this.status()) this.announced.set(status.name, JSON.stringify(status));
    this.stopWatching = keepLooking(context.clock, () => this.watch());
  }

  names(): string[] {
    return [...this.listed];
  }

  settings(name: string): AgentConfig {
    return this.agent(name).config;
  }

  catchUpWithConfig(): void {
    const stamp = stampOf(this.context.config.path);
    // A file that is missing may be in the middle of a save, so that is left to the watcher.
    if (stamp !== "" && stamp !== this.stampRead) this.readConfig();
  }

  async check(name: string): Promise<RuntimeInfo & { login?: Login }> {
    const agent = this.agent(name);
    return orUnavailable(async () => {
      const generation = await agent.ready();
      const login = await generation.ask(workerMethods.checkLogin, {}).catch((error: unknown) => {
        // Its generation was swapped out and stopped before it could answer.
        if (agent.current() && agent.current() !== generation) return undefined;
        throw error;
      });
      if (!login || !generation.info) return this.check(name);
      if (!login.ok) throw new AgentFailure(login.failure);
      return { ...generation.info, login: login.login };
    });
  }

  executeTurn(order: TurnOrder, hooks: TurnHooks): RunningTurn {
    const turn = new Turn(order, hooks, this.context);
    try {
      this.agent(order.agent).run(turn);
    } catch (error) {
      const failure: Failure = { code: "not_installed", message: messageOf(error) };
      turn.end({ status: "failed", failure });
    }
    return turn;
  }

  async releaseSession(name: string, key: string): Promise<void> {
    await this.agents.get(name)?.sessions.close(key);
  }

  async giveUpSession(name: string, key: string): Promise<void> {
    await this.agents.get(name)?.sessions.close(key, { atAnyCost: true });
  }

  async consult<Name extends Question>(name: string, question: Name, params: QuestionParams<Name>) {
    const agent = this.agent(name);
    return orUnavailable(async () => consult(name, await agent.ready(), question, params));
  }

  async reload(name: string): Promise<AgentStatus> {
    this.readConfig();
    if (this.configProblem) throw new BridgeError("bad_config", this.configProblem);
    const agent = this.agent(name);
    await orUnavailable(() => agent.reload());
    return this.statusOf(agent);
  }

  status(): AgentStatus[] {
    return this.listed.map((name) => this.statusOf(this.agent(name)));
  }

  dispose(): Promise<void> {
    this.stopWatching();
    clearImmediate(this.announcement);
    this.disposal ??= Promise.all(
      [...this.agents.values()].map((agent) => agent.dispose(DAEMON_STOPPING)),
    ).then(() => undefined);
    return this.disposal;
  }

  private agent(name: string): Agent {
    const isKnown = () => isDemo(name) || this.listed.includes(name);
    // It may have been added, or installed, a moment ago.
    if (!isKnown()) this.readConfig();
    const agent = this.agents.get(name);
    if (agent && isKnown()) return agent;
    throw new BridgeError("not_found", this.unknownAgent(name));
  }

  private unknownAgent(name: string): string {
    const others = this.listed.length > 0 ? ` The agents are: ${this.listed.join(", ")}.` : "";
    const fix = `Install its program, or add it under "agents" in ${this.context.config.path}.`;
    const sentences = `There is no agent "${name}". ${fix}${others}`;
    return [sentences, this.configProblem].filter(Boolean).join("\n");
  }

  private add(config: AgentConfig): void {
    this.agents.set(config.name, new Agent(config, this.context, () => this.announceSoon()));
  }

  private async watch(): Promise<boolean> {
    try {
      const file = this.configFile.look(await configFingerprint(this.context));
      if (file === "changed") this.readConfig();
      const unsettled = await Promise.all([...this.agents.values()].map((agent) => agent.watch()));
      return file === "changing" || unsettled.includes(true);
    } catch (error) {
      this.context.log.error({ err: error }, "Could not look for changes");
      return false;
    }
  }

  private readConfig(): void {
    if (this.disposal) return;
    this.stampRead = stampOf(this.context.config.path);
    try {
      this.context.config.reload();
      this.configProblem = undefined;
    } catch (error) {
      const problem = `The last good config stays in effect. ${messageOf(error)}`;
      if (problem !== this.configProblem) this.context.log.warn(problem);
      this.configProblem = problem;
    }
    this.adoptConfig();
    this.announceSoon();
  }

  private adoptConfig(): void {
    const configs = this.context.config.current().agents;
    const before = this.listed;
    this.listed = configs.map(({ name }) => name);
    for (const config of configs) {
      const agent = this.agents.get(config.name);
      if (agent) agent.configure(config);
      else this.add(config);
    }
    for (const name of before.filter((name) => !this.listed.includes(name))) {
      this.agents.get(name)?.close({ code: "not_installed", message: this.unknownAgent(name) });
    }
  }

  private statusOf(agent: Agent): AgentStatus {
    const status = agent.status();
    const problem = [status.problem, this.configProblem].filter(Boolean).join("\n") || null;
    return { ...status, problem };
  }

  /** Once the change in hand is complete, and only for the agents that then look different. */
  private announceSoon(): void {
    if (this.disposal) return;
    this.announcement ??= setImmediate(() => {
      this.announcement = undefined;
      for (const status of this.status()) {
        const text = JSON.stringify(status);
        if (this.announced.get(status.name) === text) continue;
        this.announced.set(status.name, text);
        this.broadcast(status.name, { type: "status", status });
      }
      for (const name of this.announced.keys()) {
        if (this.listed.includes(name)) continue;
        this.announced.delete(name);
        this.broadcast(name, { type: "removed" });
      }
    });
  }

  private broadcast(subject: string, payload: AgentEvent): void {
    this.context.events.broadcast({ topic: "agent", subject, payload });
  }
}

function stampOf(file: string): string {
  const stats = statsOf(file);
  return stats ? [stats.ino, stats.size, stats.ctimeMs].join() : "";
}

function demoConfig(name: string, { paths }: RegistryContext): AgentConfig {
  const workdir = join(paths.workspacesDir, name);
  return { ...agentSectionSchema.parse({}), name, runtime: "worker", command: "demo", workdir };
}

async function orUnavailable<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof AgentFailure
      ? new BridgeError("agent_unavailable", error.message)
      : error;
  }
}
