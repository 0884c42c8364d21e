import { readEnvFile } from "../../config/read-env-file";
import type { MattermostConfig } from "../../config/schema";
import { within } from "../../host/clock";
import type { Environment, Paths } from "../../host/paths";
import { removeFolder } from "../../host/remove-folder";
import { BridgeError } from "../../protocol/errors";
import type { MattermostStatus } from "../../protocol/mattermost-api";
import { Account } from "./account";
import { Chat } from "./chat";
import type { Context, Services } from "./context";
import { downloadsDir } from "./inbound/attachments";
import { Problems } from "./problems";
import { Client } from "./server/client";
import { Connection } from "./server/connection";
import { checkedToken, type Credentials } from "./server/http";
import { SlashListener } from "./slash/listener";
import { SlashRegistry } from "./slash/registry";
import { SlashRunner } from "./slash/runner";
import { JoinedThreads } from "./threads";

const FIRST_ATTEMPT_MS = 20_000;
const ATTEMPTS_BEFORE_WORK = 3;

/** The daemon's one connection to Mattermost. Create it before conversations recover. */
export class Mattermost {
  readonly chat: Chat;
  readonly slashCommands: SlashRegistry;
  private readonly context: Context;
  private readonly listener: SlashListener;
  private credentials: Credentials = { url: "", token: "" };
  private connection: Connection | undefined;
  private onChange: (() => void) | undefined;
  private isClosed = false;

  constructor(
    services: Services,
    private lastSettings: MattermostConfig,
  ) {
    const client = new Client(services.clock, () => this.credentials);
    this.context = {
      ...services,
      client,
      settings: () => this.settings(),
      account: new Account(services.store, client),
      threads: new JoinedThreads(services.store),
      problems: new Problems(services, () => this.announce()),
    };
    this.chat = new Chat(this.context, () => this.status());
    this.slashCommands = new SlashRegistry(this.context);
    const runner = new SlashRunner(this.context, this.chat.parts);
    this.listener = new SlashListener(this.context, this.slashCommands, (call) => runner.run(call));
  }

  /** Does not wait for the server, so the daemon starts as fast without a network. */
  async start(): Promise<void> {
    await removeFolder(downloadsDir(this.context.paths));
    await this.connect();
  }

  /** Applies a changed URL, token or listener, and waits to see how that goes. */
  async reconnect(): Promise<void> {
    await this.disconnect();
    await this.connect();
    const settled = new Promise<void>((resolve) => {
      this.onChange = () => this.status()?.state !== "connecting" && resolve();
    });
    await within(this.context.clock, FIRST_ATTEMPT_MS, settled);
  }

  status(): MattermostStatus | null {
    if (!this.connection) return null;
    const { account, outbox, problems } = this.context;
    const { standing } = this.connection;
    const standby =
      standing.state === "connected" ? this.chat.parts.rival.standbyReason : undefined;
    return {
      ...standing,
      ...(standby !== undefined && { state: "standby", reason: standby }),
      url: this.credentials.url,
      bot: account.isKnown ? account.bot.username : null,
      unsent: [...outbox.backlog().values()].reduce((sum, count) => sum + count, 0),
      problems: problems.list(),
    };
  }

  async stopTaking(): Promise<void> {
    this.chat.stopTaking();
    await this.listener.close();
    // It may be in the middle of a request, which `close` ends.
    void this.connection?.close();
  }

  async close(): Promise<void> {
    await this.chat.sender.close(this.connection?.standing.state === "connected");
    await this.connection?.close();
    this.isClosed = true;
  }

  private async connect(): Promise<void> {
    const { paths, env } = this.context;
    await this.listener.open();
    this.connection = new Connection(this.context, {
      credentials: () => {
        // In two steps, so that a missing token never leaves the old one in use.
        this.credentials = { url: this.settings().url, token: "" };
        this.credentials.token = readToken(paths, env);
        return this.credentials;
      },
      onSignedIn: () => this.chat.onSignedIn(),
      onEvent: (event) => this.chat.onEvent(event),
      onChange: () => {
        const failures = this.connection?.standing.failedAttempts ?? 0;
        if (failures >= ATTEMPTS_BEFORE_WORK) this.chat.releaseTurns();
        this.announce();
      },
    });
  }

  private async disconnect(): Promise<void> {
    await this.listener.close();
    await this.connection?.close();
  }

  /** Removing the section from the file shuts everyone out at once. */
  private settings(): MattermostConfig {
    const shutOut = { ...this.lastSettings, allowed_users: [] };
    this.lastSettings = this.context.config.current().mattermost ?? shutOut;
    return this.lastSettings;
  }

  private announce(): void {
    const status = this.isClosed ? null : this.status();
    if (!status) return;
    const payload = { type: "status", status } as const;
    this.context.events.broadcast({ topic: "mattermost", subject: status.url, payload });
    this.onChange?.();
  }
}

/** Reads the .env each time, so that a replaced token works without a restart. */
function readToken({ envFile }: Paths, env: Environment): string {
  const token = readEnvFile(envFile).MATTERMOST_TOKEN || env.MATTERMOST_TOKEN;
  if (token) return checkedToken(token, "MATTERMOST_TOKEN");
  throw new BridgeError("bad_config", `There is no token. Put MATTERMOST_TOKEN=… in ${envFile}.`);
}
