import { messageOf } from "../../../host/errors";
import { BridgeError } from "../../../protocol/errors";
import type { MattermostStatus } from "../../../protocol/mattermost-api";
import type { Context } from "../context";
import { backOff } from "./back-off";
import { isRefusal, ServerError } from "./errors";
import type { Credentials } from "./http";
import { EventSocket, type Position } from "./socket";
import type { ServerEvent } from "./wire";

export type Standing = Pick<MattermostStatus, "state" | "since" | "reason" | "failedAttempts">;

export interface ConnectionHooks {
  /** Reads the URL and the token afresh. */
  credentials(): Credentials;
  onSignedIn(): Promise<void>;
  /** Called one at a time. If it throws, the stream starts again with a `hello`. */
  onEvent(event: ServerEvent): Promise<void>;
  onChange(): void;
}

/** Keeps one socket open for as long as the daemon runs, and never gives up. */
export class Connection {
  standing: Standing;
  private readonly closing = new AbortController();
  private readonly running: Promise<void>;
  private socket: EventSocket | undefined;
  private position: Position | undefined;

  constructor(
    private readonly context: Context,
    private readonly hooks: ConnectionHooks,
  ) {
    const since = context.clock.now();
    this.standing = { state: "connecting", since, reason: null, failedAttempts: 0 };
    this.running = this.run();
  }

  close(): Promise<void> {
    this.closing.abort();
    this.socket?.end("the daemon closed it");
    return this.running;
  }

  private async run(): Promise<void> {
    const { account } = this.context;
    const { signal } = this.closing;
    for (;;) {
      try {
        const credentials = this.hooks.credentials();
        // A socket opens with any token, so REST has to check it.
        await account.signIn();
        await this.hooks.onSignedIn();
        signal.throwIfAborted();
        this.fail("disconnected", `The connection ended: ${await this.listen(credentials)}.`);
      } catch (error) {
        this.fail(...this.explain(error));
      }
      await backOff(this.context, this.standing.failedAttempts, signal);
      if (signal.aborted) return;
    }
  }

  /** Resolves to why the socket ended, once every event that it brought has been handled. */
  private async listen(credentials: Credentials): Promise<string> {
    const { clock, settings } = this.context;
    const stream = { handled: Promise.resolve(), broken: false };
    const inOrder = (step: () => Promise<void> | void) => {
      stream.handled = stream.handled
        .then(() => (stream.broken ? undefined : step()))
        .catch((error: unknown) => {
          stream.broken = true;
          socket.end(`posts could not be taken in, because ${messageOf(error)}`);
        });
    };
    const socket = new EventSocket({
      credentials,
      clock,
      heartbeatMs: settings().heartbeat_ms,
      resume: this.position,
      onEvent: (event) => inOrder(() => this.hooks.onEvent(event)),
      onAlive: () => inOrder(() => this.enter("connected", null, 0)),
    });
    this.socket = socket;
    const reason = await socket.ended;
    await stream.handled;
    this.position = stream.broken ? undefined : socket.position;
    return reason;
  }

  private explain(error: unknown): [Standing["state"], string] {
    const { paths, config, settings } = this.context;
    if (error instanceof BridgeError) return ["refused", error.message];
    if (error instanceof ServerError && error.status === 401) {
      const fix = `Put a valid one in ${paths.envFile} as MATTERMOST_TOKEN.`;
      return ["refused", `The server does not accept the token: it is wrong or revoked. ${fix}`];
    }
    if (isRefusal(error) || (error instanceof ServerError && error.isRedirect)) {
      const fix = `Set mattermost.url in ${config.path} to the site's own address, without a team or channel.`;
      return ["refused", `No Mattermost API is at ${settings().url}: ${messageOf(error)}. ${fix}`];
    }
    return ["disconnected", `The server cannot be reached: ${messageOf(error)}.`];
  }

  private fail(state: Standing["state"], reason: string): void {
    this.enter(state, reason, this.standing.failedAttempts + 1);
  }

  private enter(state: Standing["state"], reason: string | null, failedAttempts: number): void {
    if (this.closing.signal.aborted) return;
    const { clock, log } = this.context;
    const before = this.standing;
    const since = state === before.state ? before.since : clock.now();
    this.standing = { state, since, reason, failedAttempts };
    if (reason === null) log.info("Mattermost is connected");
    else if (reason !== before.reason) log.warn(`Mattermost: ${reason}`);
    this.hooks.onChange();
  }
}
