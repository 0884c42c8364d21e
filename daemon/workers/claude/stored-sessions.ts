import * as z from "zod";
import { deferred } from "../../host/deferred";
import type { SessionInfo, SessionSpec } from "../../protocol/turn";
import type { WorkerSettings } from "../../protocol/worker";
import { type StoredSessions, unsupported } from "../harness/adapter";
import type { Children } from "../harness/children";
import { terminalCommand } from "../harness/terminal-command";
import { historyInFile } from "../harness/transcript";
import { sessionLost } from "./failures";
import { launchFor } from "./launch";
import { ClaudeProcess } from "./process";
import { findSessionFile, recentSessions, utterancesIn } from "./transcript";

const MAX_COPIED_MB = 500;

const resumeSchema = z.object({ sessionId: z.uuid() });

export function sessionIdOf({ resume }: Pick<SessionSpec, "resume">): string | undefined {
  if (resume === undefined) return undefined;
  const { data } = resumeSchema.safeParse(resume);
  if (!data) throw sessionLost();
  return data.sessionId;
}

export function claudeSessions(settings: WorkerSettings, children: Children): StoredSessions {
  return {
    list: recentSessions,
    copy: (id, session) => copy(settings, children, id, session),
    read: async (request) =>
      historyInFile((await fileOf(sessionIdOf(request))).path, request, utterancesIn),
    async terminal(session) {
      const { id } = await fileOf(sessionIdOf(session));
      const { model = settings.model } = session;
      const args = [`--resume=${id}`, ...(model ? [`--model=${model}`] : [])];
      // Sent to the background, the session would go on being written after the terminal closed.
      const env = { CLAUDE_CODE_DISABLE_AGENT_VIEW: "1" };
      return terminalCommand(settings, "CLAUDE_CONFIG_DIR", args, env);
    },
  };
}

async function fileOf(id: string | undefined) {
  const file = id === undefined ? undefined : await findSessionFile(id);
  if (!file) throw sessionLost();
  return file;
}

async function copy(
  settings: WorkerSettings,
  children: Children,
  id: string,
  { key, cwd }: SessionSpec,
): Promise<SessionInfo> {
  if ((await fileOf(id)).bytes > MAX_COPIED_MB * 2 ** 20) {
    throw unsupported(`That session has over ${MAX_COPIED_MB} MB, which is too much to copy.`);
  }
  // With the least access, no hook or MCP server runs for it.
  const session: SessionSpec = { key, cwd, access: "read-only", web: false, tools: [] };
  const launch = await launchFor(settings, { session });
  const args = [...launch.args, `--resume=${id}`, "--fork-session"];
  const claude = await ClaudeProcess.start(settings, children, { ...launch, args });
  await writeOut(claude).finally(() => claude.stop());
  await fileOf(claude.info.sessionId);
  return claude.info;
}

/** A fork is stored only with its first message. This one calls no model. */
function writeOut(claude: ClaudeProcess): Promise<void> {
  const answered = deferred();
  const uuid = claude.command("/cost");
  const refuse = () => Promise.reject(new Error("No turn is running."));
  claude.turn = {
    received(message) {
      if (message?.type !== "result") return;
      if (message.user_message_uuids?.includes(uuid) || message.is_error) answered.resolve();
    },
    callTool: refuse,
    canUseTool: refuse,
    crashed: (failure) => answered.reject(failure),
  };
  return answered.promise;
}
