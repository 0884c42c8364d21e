import { parseParams } from "../../../client/rpc";
import { COMMAND_OPTIONS } from "../../../present/options/table";
import { openQuestions } from "../../../present/states";
import { codingMethods } from "../../../protocol/coding-api";
import { collaborationMethods, type Control } from "../../../protocol/collaboration-api";
import { BridgeError } from "../../../protocol/errors";
import type { ChatRequest } from "../commands/command";
import { paramsIn, readOptions, specsOf } from "../commands/options";
import type { Context } from "../context";
import { paragraphs } from "../text/format";
import type { Follower } from "./follower";
import { questionKey } from "./news";
import { haltText, standingText } from "./wording";

const NO_FILES =
  "A collaboration takes files only when it starts, so the attachment was not passed on.";

/** What the user says to the collaboration that a thread follows. Each method gives the reply. */
export class Guidance {
  constructor(
    private readonly context: Context,
    private readonly follower: Follower,
  ) {}

  isFollowedIn(rootId: string | undefined): boolean {
    return this.follower.followedIn(rootId) !== undefined;
  }

  async standingIn(rootId: string | undefined): Promise<string | undefined> {
    const id = this.follower.followedIn(rootId)?.collaboration;
    return id && standingText(await this.context.collaborations.summary({ id }));
  }

  /** A plain reply answers the one question that its author could see, and otherwise guides. */
  async take(request: ChatRequest): Promise<string | undefined> {
    const { collaborations, outbox } = this.context;
    const id = this.idFor(request);
    const [question, ...others] = openQuestions(await collaborations.get({ id }));
    if (!question || others.length > 0 || request.hasFiles) return this.say(request);
    const asked = outbox.items.find({ key: questionKey(id, question.id) });
    if (request.sentAt < (asked?.postedAt ?? Infinity)) return this.say(request);
    await request.commit();
    return this.decide(request, question.id, request.args);
  }

  async say(request: ChatRequest): Promise<string | undefined> {
    const { collaborations } = this.context;
    const id = this.idFor(request);
    if (!request.args) return request.hasFiles ? NO_FILES : undefined;
    const guidance = { id, text: request.args, idempotencyKey: request.key };
    await collaborations.say(parseParams(collaborationMethods.say, guidance));
    const { status } = await collaborations.summary({ id });
    const next =
      status === "waiting"
        ? "The run still waits: answer with `!collab decide ITEM TEXT`."
        : "They will read it after `!collab continue`.";
    return paragraphs(
      status === "running" ? "Passed on to both agents." : `Kept for both agents. ${next}`,
      request.hasFiles && NO_FILES,
    );
  }

  /** Once for each completed run: a reply in its thread reaches one agent, and changes no result. */
  async explainFollowUp({ place }: ChatRequest): Promise<void> {
    const { store, outbox } = this.context;
    const id = this.follower.completedIn(place?.rootId);
    if (id === undefined || !place) return;
    const text =
      "This run has ended, so replies here go to one agent alone. " +
      "To have both take the result further, reply `!collab --from` and say what you want.";
    await store.write(() =>
      outbox.queue({ key: `collaboration:${id}:follow-up`, to: place, text }),
    );
  }

  async decide(request: ChatRequest, item: string, text: string): Promise<string> {
    const decision = { id: this.idFor(request), item, text };
    await this.context.collaborations.decide(parseParams(collaborationMethods.decide, decision));
    return paragraphs(
      `Recorded as your decision on ${item.toUpperCase()}.`,
      request.hasFiles && NO_FILES,
    );
  }

  async dismiss({ place }: ChatRequest, finding: string, reason?: string): Promise<string> {
    const id = this.follower.completedIn(place?.rootId);
    if (id === undefined) {
      throw new BridgeError("not_found", "Send this as a reply in a completed review's thread.");
    }
    const dismissal = parseParams(collaborationMethods.dismiss, { id, finding, reason });
    await this.context.collaborations.dismiss(dismissal);
    return `${finding.toUpperCase()} is dismissed, in later reviews too.`;
  }

  async setCommands(request: ChatRequest): Promise<string> {
    const { options } = readOptions(request.args, { ...specsOf(COMMAND_OPTIONS), save: "flag" });
    const change = {
      id: this.idFor(request),
      ...paramsIn(COMMAND_OPTIONS, options),
      save: options.save,
    };
    await request.commit();
    const { status } = await this.context.runs.codingHandlers.setCommands(
      parseParams(codingMethods.setCommands, change),
    );
    return `The commands are set.${status === "running" ? "" : " Reply `!collab continue` to use them."}`;
  }

  /** The follower announces a cancellation, whoever asked for it. */
  async control(request: ChatRequest, action: Control) {
    const id = this.idFor(request);
    await request.commit();
    const run = await this.context.collaborations[action]({ id });
    if (run.status === "cancelled") return undefined;
    return run.status === "running" ? "It goes on." : haltText(run);
  }

  private idFor({ place }: ChatRequest): string {
    const followed = this.follower.followedIn(place?.rootId);
    if (followed) return followed.collaboration;
    const advice = "Send this as a reply in the thread of one, or start one with `!collab GOAL`.";
    throw new BridgeError("not_found", `No collaboration runs here. ${advice}`);
  }
}
