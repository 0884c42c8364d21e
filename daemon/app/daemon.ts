import { rmSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { MessageConnection } from "vscode-jsonrpc/node";
import type { KnownProcess } from "../host/process-identity";
import { daemonMethods, type DaemonStatus } from "../protocol/daemon-api";
import { invalidInput } from "../protocol/errors";
import { rememberInstallation, versionOf } from "../client/installation";
import { serve } from "../client/rpc";
import { type DaemonRecord, writePrivateFile } from "../host/state-folder";
import { PROTOCOL_VERSION, VERSION } from "../protocol/version";
import { ApiServer } from "../surfaces/api/server";
import { serveEvents } from "../surfaces/api/subscriptions";
import type { Host } from "./area";
import { type Areas, stopAreas } from "./areas";
import { Restart } from "./restart";

/** Takes the areas through their life: recover, serve, stop. */
export class Daemon {
  readonly restart: Restart;
  private readonly server: ApiServer;
  private readonly startedAt = Date.now();

  constructor(
    private readonly host: Host,
    private readonly areas: Areas,
    private readonly token: string,
    private readonly onStopRequest: () => void,
  ) {
    this.restart = new Restart(host, areas);
    this.server = new ApiServer(token, (connection) => this.serve(connection));
  }

  get hasClients(): boolean {
    return this.server.hasClients;
  }

  async start(self: KnownProcess): Promise<void> {
    const { paths, log, installationDir } = this.host;
    for (const area of this.areas.inOrder) await area.recover?.();

    rememberInstallation(paths, installationDir);
    writePrivateFile(paths.tokenFile, this.token);
    await this.server.listen(paths.socket);
    rmSync(paths.stoppedFile, { force: true });
    const record: DaemonRecord = { ...self, socket: paths.socket };
    writePrivateFile(paths.daemonFile, JSON.stringify(record));

    const { agents, ...facts } = this.status();
    log.info({ ...facts, agents: agents.map(({ name }) => name) }, "Daemon ready");
  }

  async stop(reason: { deliberate: boolean }): Promise<void> {
    const { paths, log, store } = this.host;
    log.info(reason, "Daemon stopping");
    rmSync(paths.daemonFile, { force: true });
    this.server.stopAccepting();
    await stopAreas(this.areas, reason, log);
    await store.close();
    await this.server.disconnectAll();
  }

  private serve(connection: MessageConnection): void {
    // A command may follow an edit of the config sooner than the watcher looks.
    this.areas.agents.catchUpWithConfig?.();
    serveEvents(connection, this.host.events);
    serve(connection, daemonMethods, {
      ping: () => ({ pid: process.pid, version: VERSION, restartDeadline: this.restart.deadline }),
      restart: ({ waitMs, installation }) => {
        this.prepareRestart(installation);
        return { restartDeadline: this.restart.begin(waitMs) };
      },
      status: () => this.status(),
      stop: () => {
        this.onStopRequest();
        return {};
      },
      resume: async () => {
        for (const area of this.areas.inOrder) await area.resume?.();
        return {};
      },
    });
    for (const area of this.areas.inOrder) area.serve?.(connection);
  }

  /** Refuses what would leave no daemon running, and tells every starter where the next comes from. */
  private prepareRestart(installation: string | undefined): void {
    const { config, paths } = this.host;
    config.reload();
    if (installation === undefined) return;
    if (!isAbsolute(installation) || versionOf(installation) === undefined) {
      const message = `${installation} is not an installation: give the absolute path of a folder with package.json and dist/daemon.js.`;
      throw invalidInput(message);
    }
    rememberInstallation(paths, installation);
  }

  private status(): DaemonStatus {
    const { paths, store, installationDir } = this.host;
    return {
      pid: process.pid,
      version: VERSION,
      protocolVersion: PROTOCOL_VERSION,
      node: process.versions.node,
      engine: store.engine,
      startedAt: this.startedAt,
      stateDir: paths.stateDir,
      configFile: paths.configFile,
      socket: paths.socket,
      installation: installationDir,
      agents: this.areas.agents.status(),
      mattermost: this.areas.mattermostStatus(),
    };
  }
}
