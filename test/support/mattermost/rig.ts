import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished } from "vitest";
import type { DaemonClient } from "../../../daemon/client/client";
import { daemonMethods } from "../../../daemon/protocol/daemon-api";
import type { MattermostStatus } from "../../../daemon/protocol/mattermost-api";
import { eventually, TestBridge } from "../daemon";
import { ScriptedAgent } from "../scripted-worker";
import type { Post, Settings } from "./model";
import { StandIn } from "./server";

export interface RigOptions {
  settings?: Partial<Settings>;
  /** Added to the config's `mattermost` section. */
  mattermost?: object;
  /** Added to the config, at its top. */
  config?: object;
  /** For a second daemon on the same bot. */
  server?: StandIn;
  bridge?: TestBridge;
}

/** The real daemon on a stand-in server, with the scripted agents `one` and `two`. Ada is allowed. */
export class ChatRig {
  readonly bridge: TestBridge;
  readonly one: ScriptedAgent;
  readonly two: ScriptedAgent;
  server!: StandIn;
  client!: DaemonClient;

  constructor(readonly options: RigOptions = {}) {
    this.bridge = options.bridge ?? new TestBridge();
    this.one = new ScriptedAgent(join(this.bridge.home, "one"));
    this.two = new ScriptedAgent(join(this.bridge.home, "two"));
  }

  /** Starts the server and writes the config, but starts no daemon. */
  async prepare(): Promise<this> {
    this.server = this.options.server ?? (await StandIn.start(this.options.settings));
    this.configure();
    this.writeToken(this.server.bot.token);
    return this;
  }

  configure(mattermost: object = {}): void {
    const section = { url: this.server.url, allowed_users: ["ada"], max_retry_delay_ms: 200 };
    this.bridge.writeConfig({
      agents: {
        one: this.one.section({ hot_reload: false }),
        two: this.two.section({ hot_reload: false }),
      },
      mattermost: { ...section, ...this.options.mattermost, ...mattermost },
      ...this.options.config,
    });
  }

  writeToken(token: string): void {
    writeFileSync(this.bridge.paths.envFile, `MATTERMOST_TOKEN=${token}\n`, { mode: 0o600 });
  }

  /** Starts the daemon unless it runs, and waits until Mattermost is in that state. */
  async connect(state: MattermostStatus["state"] = "connected"): Promise<this> {
    this.client = await this.bridge.connect();
    await this.reaches(state);
    return this;
  }

  async status(): Promise<MattermostStatus> {
    return (await this.client.call(daemonMethods.status, {})).mattermost!;
  }

  reaches(state: MattermostStatus["state"]): Promise<MattermostStatus> {
    return eventually(async () => {
      const status = await this.status();
      expect(status).toMatchObject({ state });
      return status;
    });
  }

  /** Waits until `status` lists a problem with that text. */
  async reports(text: string): Promise<void> {
    await eventually(async () =>
      expect((await this.status()).problems.map((problem) => problem.text).join("\n")).toContain(
        text,
      ),
    );
  }

  /** The bot's posts that notify, under that post's root: everything but the working posts. */
  said(post: Post): Post[] {
    const root = this.server.posts.get(post.root_id) ?? post;
    const notified = new Set(this.server.notifications.map(({ postId }) => postId));
    return this.server.botPosts(root).filter(({ id }) => notified.has(id));
  }

  /** Waits for the first such post after this one, or for the first that holds the text. */
  answerTo(post: Post, text = ""): Promise<Post> {
    return eventually(() => {
      const later = this.said(post).filter((answer) => answer.create_at > post.create_at);
      const found = later.find(({ message }) => message.includes(text));
      if (found) return found;
      throw new Error(`No "${text}" in ${JSON.stringify(later.map(({ message }) => message))}`);
    });
  }

  /** Ada writes in that thread, or in the main box of her direct message. Gives the bot's next text. */
  async ask(text: string, root?: Post): Promise<string> {
    const { server } = this;
    const post = root ? server.reply(server.ada, root, text) : server.dm(server.ada, text);
    return (await this.answerTo(post)).message;
  }

  /** Once this returns, every earlier post has been looked at and the outbox is empty. */
  async settle(): Promise<void> {
    await this.ask("!help");
    await eventually(async () => expect((await this.status()).unsent).toBe(0));
  }

  prompts(agent = this.one): string[] {
    return agent.journal("turn").map(({ prompt }) => prompt);
  }

  async dispose(): Promise<void> {
    try {
      if (!this.options.bridge) await this.bridge.dispose();
    } finally {
      if (!this.options.server) await this.server.close();
    }
  }
}

/** One daemon for a whole file, whose tests keep to conversations of their own. */
export function sharedChat(options?: RigOptions): ChatRig {
  const rig = new ChatRig(options);
  beforeAll(async () => void (await (await rig.prepare()).connect()));
  beforeEach(async () => void (await rig.ask("!new")));
  afterAll(() => rig.dispose());
  return rig;
}

/** With no daemon started yet. */
export function preparedChat(options?: RigOptions): Promise<ChatRig> {
  const rig = new ChatRig(options);
  onTestFinished(() => rig.dispose());
  return rig.prepare();
}

export async function ownChat(options?: RigOptions): Promise<ChatRig> {
  return (await preparedChat(options)).connect();
}
