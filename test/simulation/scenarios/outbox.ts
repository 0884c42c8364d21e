import { Account } from "../../../daemon/surfaces/mattermost/account";
import { Sender } from "../../../daemon/surfaces/mattermost/outbound/sender";
import { Outbox } from "../../../daemon/surfaces/mattermost/outbox";
import { Problems } from "../../../daemon/surfaces/mattermost/problems";
import { Client } from "../../../daemon/surfaces/mattermost/server/client";
import type { Disk } from "../disk";
import type { Services } from "../services";
import type { Scenario } from "../simulate";
import type { World } from "../world";
import { CHANNEL, ChatServer } from "./chat-server";

/** Two of these do not fit in one post. */
const FILLER = "o".repeat(2100);

interface Message {
  key: string;
  /** A thread's root, or a channel's name. */
  lane: string;
  /** One for each paragraph. */
  words: string[];
  isWorkingPost: boolean;
  /** Those of its lane that were on disk when it was first queued. */
  after: Message[];
  isStored?: boolean;
  isConcluded?: boolean;
}

/** Messages to two threads and a channel, judged by what the server ends up holding. */
export class OutboxScenario implements Scenario {
  readonly stormMs = 30_000;
  private readonly server: ChatServer;
  private readonly roots: string[];
  private readonly messages: Message[] = [];
  private checkedPosts = 0;
  private store: Services["store"];
  private outbox: Outbox;
  private sender: Sender;

  constructor(
    private readonly world: World,
    private readonly disk: Disk,
  ) {
    this.server = new ChatServer(world);
    this.roots = [this.server.addPost().id, this.server.addPost().id];
  }

  boot(services: Services): void {
    const { store, clock, log } = services;
    const settings = () => services.config.current().mattermost;
    const credentials = () => ({ url: settings().url, token: "token" });
    const client = new Client(clock, credentials, this.server.transport as any);
    const account = new Account(store, client);
    const outbox = new Outbox(store, clock, () => true);
    const problems = new Problems({ clock, log, outbox } as any, () => {});
    const context = { ...services, settings, client, account, outbox, problems };
    const sender = new Sender(context as any, () => {});
    const signIn = () =>
      account.signIn().then(
        () => sender.wakeAll(),
        () => clock.after(500, signIn),
      );
    void signIn();
    Object.assign(this, { store, outbox, sender });
  }

  act(): void {
    const { world, server } = this;
    const { random } = world;
    if (random.chance(0.4)) this.queue(this.newMessage());
    if (random.chance(0.3)) server.addPost({ root_id: random.pick([...this.roots, ""]) });
    if (world.fault("thread is deleted", 0.004)) server.deletedThreads.add(this.roots[0]);

    const message = random.pick(this.messages);
    if (message && world.fault("message is queued again", 0.2)) this.queue(message);
    const working = random.pick(
      this.messages.filter((each) => each.isWorkingPost && each.isStored),
    );
    if (!working || !world.life.alive) return;
    if (random.chance(0.2)) this.conclude(working);
    else this.sender.preview(working.lane, working.key, `${working.words[0]} goes on`);
  }

  check(isNewlySaved: boolean): void {
    const { world, server } = this;
    for (const post of server.posts.slice(this.checkedPosts)) this.checkNewPost(post);
    this.checkedPosts = server.posts.length;
    if (!isNewlySaved) return;

    const states = this.states();
    for (const message of this.messages) {
      const { key, lane, isStored, isWorkingPost } = message;
      const state = states.get(key);
      world.check(state || !isStored, `${key} is lost.`);
      if (state === "delivered") world.check(this.isPosted(message), `${key} was not delivered.`);
      if (state === "failed") world.check(server.deletedThreads.has(lane), `${key} was given up.`);
      if (state === "dropped") world.check(isWorkingPost, `${key} was dropped.`);
    }
  }

  settle(): string | undefined {
    for (const message of this.messages) {
      if (!message.isStored) this.queue(message);
      else if (message.isWorkingPost && !message.isConcluded) this.conclude(message);
      else continue;
      return message.key;
    }
    const states = this.states();
    for (const [key, state] of states) if (state === "pending") return key;

    for (const { key, lane, words, isWorkingPost } of this.messages) {
      this.world.count(`messages ${states.get(key)}`);
      const [post] = this.postsWith(words[0]);
      if (!isWorkingPost || !post || this.server.deletedThreads.has(lane)) continue;
      this.world.check(post.message.endsWith("is done"), `The working post ${key} has no ending.`);
    }
  }

  private checkNewPost(post: any): void {
    const { world } = this;
    const hasWord = (word: string) => post.message.startsWith(word);
    const message = this.messages.find(({ words }) => words.some(hasWord));
    if (!message) return;
    const { key, lane, words, after } = message;
    const index = words.findIndex(hasWord);
    world.check(
      this.postsWith(words[index]).length === 1,
      `Part ${index} of ${key} is posted twice.`,
    );
    world.check(index === 0 || this.postsWith(words[index - 1])[0], `${key} skips a part.`);

    const firstPart = index === 0 ? "" : this.postsWith(words[0])[0]?.id;
    const root = lane === CHANNEL.name ? firstPart : lane;
    world.check(post.root_id === root, `${key} is in the wrong thread.`);
    for (const earlier of after.filter(({ isWorkingPost }) => !isWorkingPost)) {
      world.check(this.isPosted(earlier), `${key} overtook ${earlier.key}.`);
    }
  }

  private postsWith(word: string): any[] {
    return this.server.posts.filter(({ message }) => message.startsWith(word));
  }

  private isPosted({ words }: Message): boolean {
    return words.every((word) => this.postsWith(word).length > 0);
  }

  private states(): Map<string, string> {
    const rows = this.disk.query("SELECT key, state FROM mattermost_outbox");
    return new Map(rows.map(({ key, state }) => [key, state]));
  }

  private newMessage(): Message {
    const { world } = this;
    const lane = world.random.pick([...this.roots, CHANNEL.name]);
    const isWorkingPost = lane !== CHANNEL.name && world.random.chance(0.3);
    const length = isWorkingPost ? 1 : world.random.pick([1, 1, 1, 3]);
    const words = Array.from({ length }, () => world.token("text"));
    const after = this.messages.filter((earlier) => earlier.lane === lane && earlier.isStored);
    this.messages.push({ key: words[0], lane, words, isWorkingPost, after });
    return this.messages.at(-1);
  }

  private queue(message: Message): void {
    const { key, lane, words, isWorkingPost } = message;
    const to = lane === CHANNEL.name ? lane : { channelId: CHANNEL.id, rootId: lane };
    const text = words.length === 1 ? key : words.map((word) => `${word} ${FILLER}`).join("\n\n");
    const kind = isWorkingPost ? "working" : "message";
    const send = () => this.store.write(() => this.outbox.queue({ key, to, text }, { kind }));
    this.world.request(`queue ${kind} ${key} in ${lane}`, send, () => (message.isStored = true));
  }

  private conclude(message: Message): void {
    const { key } = message;
    const send = () => this.store.write(() => this.outbox.conclude(key, `${key} is done`));
    this.world.request(`conclude ${key}`, send, () => (message.isConcluded = true));
  }
}
