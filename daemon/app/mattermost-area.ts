import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import type { Config } from "../config/schema";
import { systemClock } from "../host/clock";
import { BridgeError } from "../protocol/errors";
import { mattermostMethods, type MattermostStatus } from "../protocol/mattermost-api";
import type { Receipt } from "../protocol/routine";
import { serve } from "../client/rpc";
import { lastRestoration, recordRestoration } from "../host/state-folder";
import type { Courier } from "../routines/context";
import type { ChatCommand } from "../surfaces/mattermost/commands/command";
import type { Services } from "../surfaces/mattermost/context";
import type { Mattermost } from "../surfaces/mattermost/mattermost";
import { Outbox } from "../surfaces/mattermost/outbox";
import type { Area, Host } from "./area";

export interface MattermostArea {
  /** Comes before the areas that it reports on, so that it hears how they recover and stop. */
  replies: Area;
  /** Comes after them, so that no post arrives before they are ready. */
  requests: Area;
  /** There even if Mattermost is not configured: a message then fails at once, and says so. */
  outbox: Outbox;
  /** Takes the reports of routines to the outbox. */
  courier: Courier;
  /** Has the thread of a delivered report follow its collaboration, unless it does already. */
  followReport(receipt: Receipt): Promise<void>;
  /** Other areas add their chat commands here, before the daemon starts. */
  commands: ChatCommand[];
  /** An area that posts the news of some collaborations itself says here which. */
  reporters: Services["reporters"];
  status(): MattermostStatus | null;
}

/** Where the daemon connects and listens. An edit of these waits for `mattermost reconnect`. */
function addressesIn({ mattermost }: Config) {
  return mattermost && [mattermost.url, mattermost.slash_commands];
}

/** Unless it is configured, none of the code behind the outbox is even loaded. */
export function createMattermostArea(
  host: Host,
  areas: Pick<
    Services,
    "agents" | "conversations" | "collaborations" | "runs" | "sandbox" | "diskUse"
  >,
): MattermostArea {
  const { store, config, paths } = host;
  const outbox = new Outbox(store, systemClock, () => mattermost !== undefined);
  const commands: ChatCommand[] = [];
  const reporters: Services["reporters"] = [];
  let mattermost: Mattermost | undefined;
  let applied = addressesIn(config.current());
  const oneAtATime = pLimit(1);

  const loadSetup = () => import("../surfaces/mattermost/setup");
  const setupHost = { ...host, clock: systemClock };

  async function load(): Promise<void> {
    const settings = config.current().mattermost;
    if (!settings || mattermost) return;
    const { Mattermost } = await import("../surfaces/mattermost/mattermost");
    const services = {
      ...host,
      ...areas,
      clock: systemClock,
      outbox,
      reporters,
      extraCommands: commands,
    };
    mattermost = new Mattermost(services, settings);
  }

  function reconnect(): Promise<{ connected: Mattermost; status: MattermostStatus }> {
    return oneAtATime(async () => {
      if (lastRestoration(paths)?.awaitsStart) {
        const message = "After a restore, Mattermost waits for `agent-bridge start`.";
        throw new BridgeError("conflict", message);
      }
      const isConfigured = config.reload().mattermost !== undefined;
      applied = addressesIn(config.current());
      await load();
      if (isConfigured) await mattermost?.reconnect();
      const status = mattermost?.status();
      if (isConfigured && mattermost && status) return { connected: mattermost, status };
      throw notConfigured();
    });
  }

  function awaitsReconnect(): boolean {
    const wanted = addressesIn(config.current());
    return wanted !== undefined && !isDeepStrictEqual(wanted, applied);
  }

  function notConfigured(): BridgeError {
    const fix = `Add a mattermost section with url and allowed_users to ${config.path}.`;
    return new BridgeError("bad_config", `Mattermost is not configured. ${fix}`);
  }

  return {
    outbox,
    courier: {
      check: (to) => mattermost?.chat.routinePosts.check(to) ?? Promise.reject(notConfigured()),
      queue(report) {
        if (mattermost) mattermost.chat.routinePosts.queue(report);
        else outbox.queue({ key: report.key, to: report.destination, text: "" });
      },
    },
    followReport: async (receipt) => mattermost?.chat.routinePosts.follow(receipt),
    commands,
    reporters,
    status: () => mattermost?.status() ?? null,
    replies: { recover: load, stop: async () => mattermost?.close() },
    requests: {
      recover: () => (lastRestoration(paths)?.awaitsStart ? undefined : mattermost?.start()),
      async resume() {
        const restoration = lastRestoration(paths);
        if (!restoration?.awaitsStart) return;
        recordRestoration(paths, { ...restoration, awaitsStart: false });
        await mattermost?.start();
      },
      needsThisDaemon: () => awaitsReconnect() || (mattermost?.chat.isInUse ?? false),
      stop: async () => mattermost?.stopTaking(),
      serve: (connection) =>
        serve(connection, mattermostMethods, {
          check: async (account) => (await loadSetup()).checkAccount(setupHost, account),
          connect: async (account) => {
            await (await loadSetup()).saveAccount(setupHost, account);
            return (await reconnect()).status;
          },
          reconnect: async () => (await reconnect()).status,
          registerCommands: async (options) => {
            const { connected, status } = await reconnect();
            if (status.state === "refused")
              throw new BridgeError("bad_config", status.reason ?? "");
            return connected.slashCommands.register(options);
          },
        }),
    },
  };
}
