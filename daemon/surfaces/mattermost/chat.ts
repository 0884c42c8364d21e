import type { MattermostStatus } from "../../protocol/mattermost-api";
import { changeCommands } from "./commands/change-commands";
import { cleanCommand } from "./commands/clean-command";
import { collabCommand } from "./commands/collab-command";
import { daemonCommands } from "./commands/daemon-commands";
import { sessionCommands } from "./commands/session-commands";
import { CommandTable } from "./commands/table";
import { threadCommands } from "./commands/thread-commands";
import { worktreeCommand } from "./commands/worktree-command";
import type { Context } from "./context";
import { routingProblem } from "./inbound/addressing";
import { Answers } from "./inbound/answers";
import { abandonThread, unfinishedTurns } from "./inbound/corrections";
import { Dispatcher, type Parts } from "./inbound/dispatcher";
import { Inbox } from "./inbound/inbox";
import { Intake } from "./inbound/intake";
import { OldPosts } from "./inbound/old-posts";
import { People } from "./inbound/people";
import { Rival } from "./inbound/rival";
import { Talk } from "./inbound/talk";
import { Sender } from "./outbound/sender";
import { postTerminalNews } from "./outbound/terminal-posts";
import { TurnReplies } from "./outbound/turn-replies";
import { RoutinePosts } from "./routines/posts";
import { Follower } from "./runs/follower";
import { Guidance } from "./runs/guidance";
import { Notifier } from "./runs/notifier";
import type { ServerEvent } from "./server/wire";

/** Work that waits is not held up for long by a server that is silent. */
const MAX_START_DELAY_MS = 30_000;

/** The parts between the server's events and the outbox, given to each other. */
export class Chat {
  readonly sender: Sender;
  readonly parts: Parts;
  readonly routinePosts: RoutinePosts;
  /** Lets the turns that the last daemon left waiting start. */
  readonly releaseTurns: () => void;
  private readonly notifier: Notifier;
  private readonly intake: Intake;
  private readonly dispatcher: Dispatcher;

  constructor(
    private readonly context: Context,
    status: () => MattermostStatus | null,
  ) {
    const wake = (rootId: string) => this.dispatcher.wake(rootId);
    this.sender = new Sender(context, (rootId) => this.abandon(rootId, "can take no more posts"));
    new TurnReplies(context, this.sender).listen();
    postTerminalNews(context);

    const inbox = new Inbox(context.store);
    const people = new People(context);
    const rival = new Rival(context);
    const oldPosts = new OldPosts(context, inbox, wake);
    const answers = new Answers(context, people, oldPosts);
    const talk = new Talk(context, people);
    const follower = new Follower(context, this.sender);
    const guidance = new Guidance(context, follower);
    const forCommands = { ...context, people, talk, follower, guidance, status };
    const commands = new CommandTable([
      ...daemonCommands(forCommands),
      ...threadCommands(forCommands),
      ...changeCommands(forCommands),
      worktreeCommand(forCommands),
      ...sessionCommands(forCommands),
      collabCommand(forCommands),
      cleanCommand(forCommands),
      ...context.extraCommands,
    ]);

    this.parts = { inbox, people, rival, oldPosts, answers, talk, follower, guidance, commands };
    this.intake = new Intake(context, this.parts, wake);
    this.dispatcher = new Dispatcher(context, this.parts);
    this.notifier = new Notifier(context, people, follower);
    this.routinePosts = new RoutinePosts(context, follower);
    this.releaseTurns = this.delayWaitingTurns();
  }

  /** It is acting on a post, or a command waits for the user's reply. */
  get isInUse(): boolean {
    return this.dispatcher.isBusy || this.parts.commands.awaitsReply;
  }

  /** Picks up whatever waits in the store. */
  async onSignedIn(): Promise<void> {
    await this.parts.people.refresh(true);
    this.context.problems.setCondition("routes", routingProblem(this.context));
    this.sender.wakeAll();
    this.parts.follower.wakeAll();
    this.notifier.wakeAll();
    await this.intake.recoverCorrections("unfinished");
    this.dispatcher.wakeAll();
    void this.dispatcher.idle().then(this.releaseTurns);
  }

  async onEvent({ event, data }: ServerEvent): Promise<void> {
    switch (event) {
      case "hello":
        await this.intake.recoverCorrections("recent");
        await this.intake.catchUp();
        return this.parts.answers.recover();
      case "posted": {
        const { post, channel_type: type, channel_name: name, channel_display_name } = data;
        const channel = { id: post.channel_id, type, name, display_name: channel_display_name };
        return this.intake.takeLive({ post, channel });
      }
      case "reaction_added":
        return this.parts.answers.onReaction(data.reaction);
      case "post_edited":
        return this.intake.takeEdit(data.post);
      case "post_deleted":
        return this.intake.takeDeletion(data.post);
      case "channel_deleted":
        for (const { rootId } of this.context.threads.inChannel(data.channel_id)) {
          this.abandon(rootId, "is in a channel that was archived");
        }
    }
  }

  stopTaking(): void {
    this.dispatcher.close();
    this.parts.follower.close();
    this.notifier.close();
  }

  private abandon(rootId: string, reason: string): void {
    abandonThread(this.context, rootId, reason).catch((err: unknown) =>
      this.context.log.error({ err, rootId }, "Cannot stop the turns of a thread that is gone"),
    );
  }

  /** Their posts may have been edited or deleted while no daemon ran. */
  private delayWaitingTurns(): () => void {
    const { conversations, clock } = this.context;
    const waiting = unfinishedTurns(this.context).filter(({ status }) => status === "queued");
    if (waiting.length === 0) return () => undefined;
    const release = conversations.delay(waiting);
    const cancelTimer = clock.after(MAX_START_DELAY_MS, release);
    return () => {
      cancelTimer();
      release();
    };
  }
}
