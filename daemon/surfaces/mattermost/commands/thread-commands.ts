import * as z from "zod";
import { wholeNumber } from "../../../present/options/parsers";
import type { Thread } from "../../../protocol/conversation";
import { conversationMethods } from "../../../protocol/conversation-api";
import { BridgeError } from "../../../protocol/errors";
import { parseParams } from "../../../client/rpc";
import { counted } from "../../../present/wording";
import type { Context } from "../context";
import type { Talk } from "../inbound/talk";
import { originOf } from "../outbound/turn-replies";
import type { Guidance } from "../runs/guidance";
import { code } from "../text/format";
import type { ChatCommand, ChatRequest } from "./command";
import { agentNamed, readLeadingOptions, required } from "./options";
import { repositoryNamed } from "./repository";

const DEFAULT_GOAL_TOKENS = 200_000;

export function settingsLine({ agent, model, cwd }: Thread): string {
  return `This thread talks to **${agent}**${model ? ` (${code(model)})` : ""} in ${code(cwd)}.`;
}

/** The commands that act on the conversation of the thread that they are sent in. */
export function threadCommands(context: Context, talk: Talk, guidance: Guidance): ChatCommand[] {
  const { conversations, agents } = context;

  function existing(request: ChatRequest) {
    const thread = talk.conversation(request)?.name;
    if (thread !== undefined && request.place) {
      return { thread, idempotencyKey: request.key, origin: originOf(request.place) };
    }
    const advice =
      "No agent has worked in this thread. Send the command, with `!`, as a reply where one has.";
    throw new BridgeError("not_found", advice);
  }

  async function configure(request: ChatRequest, settings: object): Promise<string> {
    const agent = talk.conversation(request) ? undefined : request.agent;
    const { thread } = await talk.join(request);
    const changes = parseParams(conversationMethods.configure, { thread, agent, ...settings });
    return settingsLine(await conversations.configure(changes));
  }

  function setting(name: string, usage: string, summary: string, read: (value: string) => unknown) {
    const run = (request: ChatRequest) => {
      const value = request.args.replace(/^[`"“](.*)[`"”]$/, "$1");
      return configure(request, value ? { [name]: read(value) } : {});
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
      "[FOLDER]",
      "Show or set the folder that the agent works in.",
      (folder) => repositoryNamed(context.config, folder) ?? folder,
    ),
    {
      name: "new",
      usage: "[TEXT]",
      summary: "Start a fresh session in this thread.",
      takesFiles: true,
      async run(request) {
        const thread = talk.conversation(request)?.name;
        if (thread !== undefined) await conversations.newSession({ thread });
        if (!request.args && !request.hasFiles) return "The next post starts a fresh session.";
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
      summary: "Give the agent more instructions while it is working.",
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
