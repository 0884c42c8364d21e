import { messageOf } from "../../host/errors";
import type { History, StoredSession } from "../../protocol/stored-session";
import type { SessionSpec } from "../../protocol/turn";
import type { WorkerSettings } from "../../protocol/worker";
import type { StoredSessions } from "../harness/adapter";
import type { Children } from "../harness/children";
import { terminalCommand } from "../harness/terminal-command";
import { historyOf, type HistoryRequest, type Utterance } from "../harness/transcript";
import { type AppServer, CLIENT_NAME } from "./app-server";
import { meansSessionLost, requireResume, sessionLost } from "./resume";
import { Thread } from "./thread";
import { threadSettings } from "./thread-settings";
import type { Reply, UserConfig } from "./wire";

const THREADS_PER_PAGE = 100;
const MAX_THREAD_PAGES = 10;
/** Few, since each comes with its commands' output. */
const TURNS_PER_PAGE = 10;

export function codexSessions(
  settings: WorkerSettings,
  children: Children,
  running: () => Promise<AppServer>,
): StoredSessions {
  return {
    list: async (limit) => recentSessions(await running(), limit),

    async copy(id, session) {
      const server = await running();
      const wanted = await threadSettings(server, settings, { session });
      const thread = await Thread.fork(server, id, wanted).catch(explain);
      await thread.close();
      return thread.info;
    },

    read: async (request) => readHistory(await running(), requireResume(request).threadId, request),

    async terminal(session) {
      const { command, args, dataDir, provider } = settings;
      const { model = settings.model } = session;
      const { config } = await (await running()).request("config/read", {});
      const help = await children.run(command, [...args, "resume", "--help"], { cwd: dataDir });
      return terminalCommand(settings, "CODEX_HOME", [
        ...["resume", requireResume(session).threadId, `--cd=${session.cwd}`],
        ...permissionArgs(config, session),
        // A shared server would keep the session after the terminal closed.
        ...(help.stdout.includes("--no-daemon") ? ["--no-daemon"] : []),
        ...(model ? [`--model=${model}`] : []),
        ...(provider ? ["-c", `model_provider=${JSON.stringify(provider)}`] : []),
      ]);
    },
  };
}

/** The session names the bridge's own profile, which Codex cannot load, and may say never to ask. */
function permissionArgs(user: UserConfig, { access }: SessionSpec): string[] {
  const asking = `--ask-for-approval=${user.approval_policy === "never" ? "never" : "on-request"}`;
  if (user.default_permissions && !user.sandbox_mode) {
    return [asking, "-c", `default_permissions=${JSON.stringify(user.default_permissions)}`];
  }
  const likeThread = access === "write" || access === "full" ? "workspace-write" : "read-only";
  return [asking, `--sandbox=${user.sandbox_mode ?? likeThread}`];
}

function explain(error: unknown): never {
  throw meansSessionLost(messageOf(error)) ? sessionLost() : error;
}

async function recentSessions(server: AppServer, limit: number): Promise<StoredSession[]> {
  const sessions: StoredSession[] = [];
  // With no list of providers, it would give only those of the present one.
  const query = { limit: THREADS_PER_PAGE, sortKey: "updated_at", modelProviders: [] };
  let cursor: string | null | undefined;
  for (let page = 0; page < MAX_THREAD_PAGES && sessions.length < limit; page++) {
    const { data, nextCursor } = await server.request("thread/list", { ...query, cursor });
    for (const { id, name, preview, cwd, updatedAt, originator } of data) {
      if (originator === CLIENT_NAME) continue;
      sessions.push({ id, title: name ?? preview, cwd, updatedAt: updatedAt * 1000 });
    }
    cursor = nextCursor;
    if (!cursor) break;
  }
  return sessions.slice(0, limit);
}

async function readHistory(
  server: AppServer,
  threadId: string,
  request: HistoryRequest,
): Promise<History> {
  const query = { threadId, limit: TURNS_PER_PAGE, sortDirection: "desc", itemsView: "full" };
  const utterances: Utterance[] = [];
  let cursor: string | null | undefined;
  for (let read = 0; read <= request.limit; read += TURNS_PER_PAGE) {
    const page = await server.request("thread/turns/list", { ...query, cursor }).catch(explain);
    utterances.unshift(...page.data.reverse().flatMap(utterancesIn));
    cursor = page.nextCursor;
    if (!cursor || utterances.some(({ at }) => at < request.since)) break;
  }
  return historyOf(utterances, request, !cursor);
}

function utterancesIn(turn: Reply<"thread/turns/list">["data"][number]): Utterance[] {
  return turn.items.flatMap((item): Utterance[] => {
    if (!item) return [];
    const at = item.startedAtMs ?? (turn.startedAt ?? 0) * 1000;
    if (item.type === "agentMessage") return [{ speaker: "agent", text: item.text, at }];
    const text = item.content.flatMap((part) => part.text ?? []).join("\n");
    return [{ speaker: "user", text, at }];
  });
}
