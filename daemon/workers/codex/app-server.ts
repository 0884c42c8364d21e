import {
  AbstractMessageReader,
  AbstractMessageWriter,
  createMessageConnection,
  type DataCallback,
  Disposable,
  ErrorCodes,
  type Message,
  type MessageConnection,
  ResponseError,
} from "vscode-jsonrpc/node";
import * as z from "zod";
import type { AgentFailure } from "../../host/agent-failure";
import { VERSION } from "../../protocol/version";
import type { WorkerSettings } from "../../protocol/worker";
import { type Child, type Children, crashOf } from "../harness/children";
import { readJsonLines, writeJsonLine } from "../harness/json-lines";
import { refusalOf } from "./failures";
import { installationRunningIn } from "./installation";
import {
  type Notification,
  notificationSchema,
  type Reply,
  replySchemas,
  type RequestName,
  type ServerRequest,
  serverRequestSchema,
} from "./wire";

/** Without these, a released thread stays locked for a minute, and an outage is retried for ever. */
const OVERRIDES = ["thread_unload_delay_secs=0", "features.unbounded_connection_retries=false"];

/** Codex keeps it with each thread that the bridge begins. */
export const CLIENT_NAME = "agent-bridge";

const addressSchema = z.object({ threadId: z.string().nullish() });

export interface ThreadListener {
  /** Undefined stands for one that is not understood, which still shows that Codex is busy. */
  notified(notification: Notification | undefined): void;
  asked(request: ServerRequest): Promise<unknown> | undefined;
  crashed(failure: AgentFailure): void;
}

/** One `codex app-server` process, which serves every thread of this worker. */
export class AppServer {
  readonly listeners = new Map<string, ThreadListener>();
  private readonly connection: MessageConnection;
  private crash: AgentFailure | undefined;
  version = "";
  /** What its sandbox must be able to read of Codex itself. */
  installation: string[] = [];

  static async start(settings: WorkerSettings, children: Children): Promise<AppServer> {
    const overrides = OVERRIDES.flatMap((override) => ["-c", override]);
    const args = [...settings.args, ...overrides, "app-server"];
    const server = new AppServer(
      await children.spawn(settings.command, args, { cwd: settings.dataDir }),
    );
    try {
      const { userAgent } = await server.request("initialize", {
        clientInfo: { name: CLIENT_NAME, version: VERSION },
        capabilities: { experimentalApi: true },
      });
      server.version = /\/(\S+)/.exec(userAgent)?.[1] ?? userAgent;
      server.installation = installationRunningIn(server.child.pid);
      await server.connection.sendNotification("initialized", {});
      return server;
    } catch (error) {
      await server.stop();
      throw error;
    }
  }

  private constructor(private readonly child: Child) {
    this.connection = createMessageConnection(new LineReader(child), new LineWriter(child));
    this.connection.onNotification((method, params) => this.route(method, params));
    this.connection.onRequest((method, params) => this.answer(method, params));
    this.connection.onClose(() => {
      this.crash = crashOf("Codex", child);
      this.connection.dispose();
      for (const listener of this.listeners.values()) listener.crashed(this.crash);
    });
    this.connection.listen();
  }

  get alive(): boolean {
    return !this.crash;
  }

  async request<Name extends RequestName>(name: Name, params: object): Promise<Reply<Name>> {
    try {
      const reply: unknown = await this.connection.sendRequest(name, params);
      return replySchemas[name].parse(reply) as Reply<Name>;
    } catch (error) {
      throw this.crash ?? refusalOf(error);
    }
  }

  stop(): Promise<void> {
    return this.child.stop();
  }

  private route(method: string, params: unknown): void {
    const notification = notificationSchema.safeParse({ method, params }).data;
    if (notification?.method !== "account/rateLimits/updated") {
      return this.listenerFor(params)?.notified(notification);
    }
    for (const listener of this.listeners.values()) listener.notified(notification);
  }

  private answer(method: string, params: unknown): Promise<unknown> {
    const request = serverRequestSchema.safeParse({ method, params }).data;
    const answer = request && this.listenerFor(params)?.asked(request);
    if (answer) return answer;
    throw new ResponseError(ErrorCodes.InvalidRequest, `No running turn can answer ${method}.`);
  }

  private listenerFor(params: unknown): ThreadListener | undefined {
    return this.listeners.get(addressSchema.safeParse(params).data?.threadId ?? "");
  }
}

class LineReader extends AbstractMessageReader {
  constructor(private readonly child: Child) {
    super();
  }

  listen(receive: DataCallback): Disposable {
    void readJsonLines(this.child, (value) => receive(value as Message)).then(() =>
      this.fireClose(),
    );
    return Disposable.create(() => undefined);
  }
}

class LineWriter extends AbstractMessageWriter {
  constructor(private readonly child: Child) {
    super();
  }

  write(message: Message): Promise<void> {
    writeJsonLine(this.child, message);
    return Promise.resolve();
  }

  end(): void {
    this.child.stdin.end();
  }
}
