import { within } from "../../host/clock";
import { removeFolder } from "../../host/remove-folder";
import { hashOf } from "../../host/sha256";
import { BridgeError } from "../../protocol/errors";
import type { Handlers } from "../../protocol/method";
import type { Opinion, opinionMethods, OpinionRequest } from "../../protocol/opinion-api";
import { chooseAgent } from "./choose-agent";
import { OpinionFiles } from "./opinion-files";
import { CUT_OFF, failure, type OpinionContext, OpinionTurn, snapshotsDir } from "./opinion-turn";
import { captureWorkspace, type Workspace } from "./workspace";

/** So that a caller in a loop cannot spend the user's quota many times over. */
const MAX_AT_ONCE = 4;

/** Second opinions: one agent, one turn, and no gate. */
export class Opinions {
  private readonly files: OpinionFiles;
  private readonly underWay = new Map<string, { turn: OpinionTurn; ended: Promise<void> }>();
  private isClosing = false;

  readonly handlers: Handlers<typeof opinionMethods> = {
    ask: (request) => this.ask(request),
    get: ({ id, waitMs }) => this.get(id, waitMs),
  };

  constructor(private readonly context: OpinionContext) {
    this.files = new OpinionFiles(context.paths.stateDir);
  }

  async removeLeftovers(): Promise<void> {
    this.files.removeOld(this.context.clock.now());
    await removeFolder(snapshotsDir(this.context.paths));
  }

  async drain(): Promise<void> {
    this.isClosing = true;
    await Promise.all([...this.underWay.values()].map(({ ended }) => ended));
  }

  stop(): Promise<void> {
    for (const { turn } of this.underWay.values()) turn.interrupt();
    return this.drain();
  }

  private async ask(request: OpinionRequest): Promise<Opinion> {
    const { agents, paths, clock } = this.context;
    const { agent, caveats } = await chooseAgent(agents, request);
    const workspace = await captureWorkspace(paths.stateDir, request.workspace);
    // A caller that gave up never learned the id. By asking again, it finds the same turn.
    const id = hashOf([request, agent, workspace.work?.commit]).slice(0, 12);
    this.files.removeOld(clock.now());
    const earlier = this.find(id);
    if (earlier && earlier.status !== "failed") return earlier;

    const opinion: Opinion = {
      id,
      agent,
      model: null,
      status: "running",
      answer: null,
      problem: null,
      progress: null,
      caveats: [...caveats, ...workspace.caveats],
      usage: null,
    };
    this.begin(opinion, request, workspace);
    return opinion;
  }

  private begin(opinion: Opinion, request: OpinionRequest, workspace: Workspace): void {
    if (this.isClosing) {
      throw new BridgeError("conflict", "The daemon is about to restart. Ask again once it has.");
    }
    if (this.underWay.size >= MAX_AT_ONCE) {
      const ids = [...this.underWay.keys()].join(", ");
      throw new BridgeError("conflict", `Too many opinions are under way. Wait for one: ${ids}.`);
    }
    const { id } = opinion;
    this.files.write(opinion);
    const turn = new OpinionTurn(this.context, opinion);
    const ended = turn
      .run(request, workspace)
      .then((outcome) => this.files.write(outcome))
      .catch((err: unknown) => this.context.log.error({ opinion: id, err }, "an opinion was lost"))
      .finally(() => this.underWay.delete(id));
    this.underWay.set(id, { turn, ended });
  }

  private async get(id: string, waitMs: number): Promise<Opinion> {
    const ended = this.underWay.get(id)?.ended ?? Promise.resolve();
    await within(this.context.clock, waitMs, ended);
    const opinion = this.find(id);
    if (opinion) return opinion;
    throw new BridgeError("not_found", `There is no opinion ${id}. Each is kept for a day.`);
  }

  private find(id: string): Opinion | undefined {
    const live = this.underWay.get(id)?.turn.opinion;
    if (live) return live;
    const stored = this.files.read(id);
    return stored?.status === "running" ? { ...stored, ...failure(CUT_OFF) } : stored;
  }
}
