import * as z from "zod";
import { didYouMean } from "../../../config/suggest";
import { lowerAccess } from "../../../host/access";
import { wholeNumber } from "../../../present/options/parsers";
import { type Thread, threadAccessSchema } from "../../../protocol/conversation";
import { invalidInput } from "../../../protocol/errors";
import { counted } from "../../../present/wording";
import type { CommandContext } from "../context";
import { originOf } from "../outbound/turn-replies";
import { code, paragraphs } from "../text/format";
import type { ChatCommand, ChatRequest } from "./command";
import { agentNamed, readLeadingOptions, required, unquoted } from "./options";

const DEFAULT_GOAL_TOKENS = 200_000;
const ANOTHER_CONVERSATION =
  "The next post starts another conversation, with the default agent and folder. The earlier one goes on in its threads.";

export function settingsLine({ agent, model, cwd, worktreeOf }: Thread): string {
  const where = worktreeOf ? `its own worktree of ${code(worktreeOf)}` : code(cwd);
  return `This thread talks to **${agent}**${model ? ` (${code(model)})` : ""} in ${where}.`;
}

/** Null for the agent's own. */
function levelNamed(written: string): string | null {
  const name = written
    .toLowerCase()
    .replace(/\.$/, "")
    .replace(/^read ?(only)?$/, "read-only");
  if (name === "default") return null;
  if (threadAccessSchema.safeParse(name).success) return name;
  const advice = didYouMean(name, [...threadAccessSchema.options, "default"]);
  throw invalidInput(`There is no level ${code(written)}. ${advice}`);
}

/** The commands that act on the conversation of the thread that they are sent in. */
export function threadCommands(context: CommandContext): ChatCommand[] {
  const { conversations, agents, talk, guidance } = context;

  function existing(request: ChatRequest) {
    const { key, place } = request;
    return {
      thread: talk.existing(request).name,
      idempotencyKey: key,
      origin: place && originOf(place),
    };
  }

  function setting(name: string, usage: string, summary: string, read: (value: string) => unknown) {
    const run = async (request: ChatRequest) => {
      const value = unquoted(request.args);
      return settingsLine(await talk.configure(request, value ? { [name]: read(value) } : {}));
    };
    return { name, usage, summary, run };
  }

  return [
    setting("agent", "[NAME]", "Show or switch this thread's agent.", (name) =>
      agentNamed(agents.names(), name),
    ),
    setting("model", "[NAME|default]", "Show or set this thread's model.", (model) =>
      model.toLowerCase() === "default" ? null : model,
    ),
    setting(
      "cwd",
      "[FOLDER|REPOSITORY]",
      "Show or set the folder that the agent works in.",
      String,
    ),
    {
      name: "access",
      usage: "[read-only|ask|write|full|default]",
      summary: "Show or set what the agent may do here, up to what the config allows.",
      async run(request) {
        const wanted = request.args ? { access: levelNamed(unquoted(request.args)) } : {};
        const { agent, access: own, runningTurn } = await talk.configure(request, wanted);
        const most = agents.settings(agent).access;
        const access = lowerAccess(own ?? most, most);
        const running =
          runningTurn === null ? access : conversations.turn({ turn: runningTurn }).access;
        return paragraphs(
          `In this thread **${agent}** has ${code(access)} access. The config allows it up to ${code(most)}.`,
          running !== access &&
            `The running turn keeps ${code(running)}. Reply \`!stop\` to stop it.`,
        );
      },
    },
    {
      name: "new",
      usage: "[TEXT]",
      summary:
        "Start a fresh session in this thread. In the main box of a direct message, start another conversation.",
      takesFiles: true,
      async run(request) {
        const { place, isInMainBox } = request;
        if (place && isInMainBox)
          await context.store.write(() => context.threads.startAnother(place));
        const thread = talk.conversation(request)?.name;
        if (thread !== undefined) await conversations.newSession({ thread });
        if (!request.args && !request.hasFiles) {
          return isInMainBox ? ANOTHER_CONVERSATION : "The next post starts a fresh session.";
        }
        await talk.send({ ...request, isReply: false }, request.args);
        return undefined;
      },
    },
    {
      name: "stop",
      usage: "",
      summary: "Stop the agent and discard any waiting messages, or pause a collaboration.",
      async run(request) {
        if (guidance.isFollowedIn(request.place?.rootId)) return guidance.control(request, "pause");
        const queued = talk.conversation(request)?.queuedTurns ?? 0;
        const { stopped } = await conversations.stop({ thread: existing(request).thread });
        if (stopped.length === 0) return "Nothing is running here.";
        return queued > 0 ? `Dropped ${counted(queued, "waiting turn")}.` : undefined;
      },
    },
    {
      name: "steer",
      usage: "TEXT",
      summary: "Give the agent more instructions while it works.",
      takesFiles: true,
      repeatable: true,
      async run(request) {
        const text = required(request.args, "!steer leave the tests alone");
        if (guidance.isFollowedIn(request.place?.rootId)) return guidance.say(request);
        if (request.hasFiles) {
          await talk.send(request, text);
          return "A running turn cannot take a file, so that runs next.";
        }
        const turn = await conversations.steer({ ...existing(request), text });
        return turn.status === "merged"
          ? undefined
          : "No turn could take that in, so it runs next.";
      },
    },
    {
      name: "retry",
      usage: "",
      summary: "Retry the turn that failed, was stopped or was cut off.",
      repeatable: true,
      async run(request) {
        await conversations.retry(existing(request));
        return undefined;
      },
    },
    {
      name: "goal",
      usage: "[--budget TOKENS] TEXT",
      summary: "Have the agent work on until the goal is met or the budget is spent.",
      takesFiles: true,
      repeatable: true,
      async run(request) {
        const { options, text } = readLeadingOptions(request.args, {
          budget: wholeNumber(z.int().min(1)),
        });
        const goal = required(text, "!goal make the tests pass");
        await talk.send(request, goal, options.budget ?? DEFAULT_GOAL_TOKENS);
        return undefined;
      },
    },
  ];
}
