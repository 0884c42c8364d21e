import { LacksCapability } from "../agents/consult";
import { messageOf } from "../host/errors";
import { newId } from "../host/ids";
import type { KeyedQueue } from "../host/keyed-queue";
import { secretValues } from "../host/secrets";
import { isInTerminal } from "../present/holds";
import type { Thread } from "../protocol/conversation";
import { BridgeError, invalidInput } from "../protocol/errors";
import { MAX_LISTED_SESSIONS, type OwnSession } from "../protocol/session-api";
import type { Context, SessionParams } from "./context";
import type { Intake } from "./intake";
import { accessOf, recordHistory, specOf } from "./said-elsewhere";
import { withSettings } from "./settings";
import { titleOf } from "./title";

/** The start of an id may be a time, which many share. */
const SHORT_ID_CHARS = 6;
const MAX_RECORDED_EXCHANGES = 50;

/** The sessions that the user began outside the bridge. It reads and copies them, and no more. */
export class OwnSessions {
  constructor(
    private readonly context: Context,
    private readonly intake: Intake,
    private readonly requests: KeyedQueue,
  ) {}

  async list({ agent, limit }: SessionParams<"list">) {
    const problems: string[] = [];
    const names = agent === undefined ? this.context.agents.names() : [agent];
    const lists = names.map((name) =>
      this.listOf(name).catch((error: unknown) => {
        if (agent !== undefined) throw error;
        if (!(error instanceof LacksCapability)) problems.push(`${name}: ${messageOf(error)}`);
        return [];
      }),
    );
    // Two agents on one program have the same sessions. One that may work in the folder is preferred.
    const byId = new Map<string, OwnSession>();
    for (const session of (await Promise.all(lists)).flat()) {
      const known = byId.get(session.id);
      if (!known || (known.problem && !session.problem)) byId.set(session.id, session);
    }
    const sessions = [...byId.values()].sort((a, b) => b.updatedAt - a.updatedAt);
    return { sessions: sessions.slice(0, limit), problems };
  }

  copy(request: SessionParams<"copy">): Promise<Thread> {
    const { store, records, agents } = this.context;
    const name = request.thread;
    return this.requests.run(name, async () => {
      const before = records.threads.find({ name });
      if (before && (records.threadView(before).state !== "idle" || isInTerminal(before))) {
        const message = `"${name}" is in use. Stop it first, or take a new thread for the copy.`;
        throw new BridgeError("conflict", message);
      }
      const { id, agent, cwd: ownFolder } = await this.find(request);
      const thread = withSettings(this.context, name, { agent, cwd: request.cwd ?? ownFolder });
      const key = `thread-${newId()}`;
      const spec = specOf(this.context, thread, { key, info: null });
      const { session: info } = await agents.consult(agent, "copySession", { id, session: spec });
      const wanted = { resume: info.resume, since: 0, limit: MAX_RECORDED_EXCHANGES };
      const { history } = await agents.consult(agent, "readSession", wanted);

      const chapter = (before?.chapter ?? 0) + 1;
      const session = { key, agent, chapter, info, needsHandover: false };
      await store.write(() => {
        this.intake.saveSettings(thread);
        const source = {
          thread: name,
          agent,
          chapter,
          cwd: thread.cwd,
          elsewhere: "copy",
        } as const;
        recordHistory(this.context, source, history, {
          access: accessOf(this.context, thread),
          web: true,
        });
        records.changeThread(name, { chapter, session, grants: [] });
      });
      if (before?.session) void agents.releaseSession(before.session.agent, before.session.key);
      return records.threadView(records.thread(name));
    });
  }

  private async find({ session: end, agent }: SessionParams<"copy">): Promise<OwnSession> {
    const { sessions, problems } = await this.list({ agent, limit: MAX_LISTED_SESSIONS });
    const [found, ...others] = sessions.filter(({ id }) => id.endsWith(end.toLowerCase()));
    if (others.length > 0) throw invalidInput(`Several ids end in "${end}". Give more of the id.`);
    if (found) return found;
    const missing = `None of your ${MAX_LISTED_SESSIONS} latest sessions has an id that ends in "${end}".`;
    throw new BridgeError("not_found", [missing, ...problems].join("\n"));
  }

  private async listOf(agent: string): Promise<OwnSession[]> {
    const { agents, store } = this.context;
    const { sessions } = await agents.consult(agent, "listSessions", {
      limit: MAX_LISTED_SESSIONS,
    });
    const ofThreads = store.all(
      "SELECT json_extract(session, '$.info.sessionId') AS id FROM threads",
    );
    const taken = new Set(ofThreads.map(({ id }) => id));
    const secrets = secretValues({ ...process.env, ...agents.settings(agent).env });
    return sessions
      .filter(({ id }) => !taken.has(id))
      .map((session) => ({
        ...session,
        agent,
        title: titleOf(session.title, secrets),
        shortId: session.id.slice(-SHORT_ID_CHARS),
        problem: this.problemWith(agent, session.cwd),
      }));
  }

  private problemWith(agent: string, cwd: string): string | null {
    try {
      withSettings(this.context, "", { agent, cwd });
      return null;
    } catch (error) {
      return messageOf(error);
    }
  }
}
