import { parseParams } from "../../../client/rpc";
import { didYouMean } from "../../../config/suggest";
import type { Clock } from "../../../host/clock";
import { routineName } from "../../../present/options/parsers";
import type { Thread } from "../../../protocol/conversation";
import { invalidInput } from "../../../protocol/errors";
import type { Handlers } from "../../../protocol/method";
import { routineMethods } from "../../../protocol/routine-api";
import type { ChatCommand, ChatRequest } from "../commands/command";
import { parsed, required } from "../commands/options";
import type { RepositoryServices } from "../commands/repository";
import { code, paragraphs } from "../text/format";
import { EXAMPLE, readEdit, readRoutine } from "./request";
import { receiptText, routineListText, routineText } from "./wording";

const SHOWN_RECEIPTS = 10;
const HELP = [
  `- \`!routine add NAME WHEN OPTIONS PROMPT\`, as in \`${EXAMPLE}\``,
  '  - When: `every 2 hours`, `tomorrow 14:00` or `--cron "0 9 * * 1-5"`; `--tz Europe/Berlin`; `--missed skip`',
  "  - How: `--agent`, `--model`, `--cwd` (by default this thread's), `--ref main`, `--access write`, `--web`, `--timeout 10m`, `--quiet`",
  '  - For a collaboration, `--goal "TEXT"` or `--mode review`, and the options of `!collab`',
  "  - Results come to this channel, or go `--to CHANNEL`, `--to @USER` or stay `--local`",
  "- `!routine edit NAME`, then only what changes. `--unset model` goes back to a default",
  "- `!routine list`",
  "- `!routine runs NAME`, `run NAME`, `pause NAME`, `resume NAME`, `remove NAME`",
].join("\n");

interface Parts extends RepositoryServices {
  routines: Handlers<typeof routineMethods>;
  clock: Clock;
  /** Undefined until the Mattermost thread has had a turn or a setting. */
  conversationIn: (rootId: string) => Thread | undefined;
}

type Action = (name: string, request: ChatRequest) => Promise<string>;

export function routineCommand({
  routines,
  clock,
  conversationIn,
  ...services
}: Parts): ChatCommand {
  const actions: Record<string, Action> = {
    async add(name, request) {
      const thread = request.place && conversationIn(request.place.rootId);
      const wanted = parseParams(routineMethods.add, {
        name,
        ...(await readRoutine(services, request, thread)),
      });
      return routineText(await routines.add(wanted), request.channel.id, clock.now());
    },
    async edit(name, request) {
      const changes = await readEdit(services, request, (await routines.get({ name })).task);
      const edited = await routines.edit(parseParams(routineMethods.edit, { name, ...changes }));
      return routineText(edited, request.channel.id, clock.now());
    },
    pause: async (name, { channel }) =>
      routineText(await routines.pause({ name }), channel.id, clock.now()),
    resume: async (name, { channel }) =>
      routineText(await routines.resume({ name }), channel.id, clock.now()),
    async run(name) {
      const routine = await routines.get({ name });
      return `${code(name)} · ${receiptText(await routines.run({ name }), routine)}`;
    },
    async runs(name, { channel }) {
      const routine = await routines.get({ name });
      const { receipts } = await routines.runs({ name, limit: SHOWN_RECEIPTS });
      const lines = receipts.map((each) => `- ${receiptText(each, routine)}`);
      const history = lines.length > 0 ? ["Latest runs:", ...lines].join("\n") : "No runs yet.";
      return paragraphs(routineText(routine, channel.id, clock.now()), history);
    },
    async remove(name) {
      const { stoppedRun } = await routines.remove({ name });
      return `Removed ${code(name)}${stoppedRun ? ", and stopped its run" : ""}.`;
    },
  };

  return {
    name: "routine",
    usage: "add|edit|list|runs|run|pause|resume|remove",
    summary: "Run a prompt or a collaboration on a schedule. `!routine help` has the options.",
    async run(request) {
      const [, word = "", name = "", args = ""] =
        /^(\S*)\s*(\S*)\s*([^]*)$/.exec(request.args) ?? [];
      const verb = word.toLowerCase();
      if (verb === "help") return HELP;
      if (verb === "" || verb === "list")
        return routineListText((await routines.list({})).routines);
      const action = Object.hasOwn(actions, verb) ? actions[verb] : undefined;
      if (!action) {
        const advice = didYouMean(verb, ["list", "help", ...Object.keys(actions)]);
        throw invalidInput(`There is no ${code(`!routine ${verb}`)}. ${advice}`);
      }
      const written = required(name, verb === "add" ? EXAMPLE : `!routine ${verb} triage`);
      return action(parsed("The name", routineName, written), { ...request, args });
    },
  };
}
