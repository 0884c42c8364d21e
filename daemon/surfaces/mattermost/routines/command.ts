import { parseParams } from "../../../client/rpc";
import { didYouMean } from "../../../config/suggest";
import type { Clock } from "../../../host/clock";
import { routineName } from "../../../present/options/parsers";
import {
  AGENT_TASK_OPTIONS,
  DESTINATION,
  ONE_AGENT_OPTIONS,
  PAIR_OPTIONS,
  SCHEDULE_OPTIONS,
  strayOption,
} from "../../../present/options/table";
import { invalidInput } from "../../../protocol/errors";
import type { Handlers } from "../../../protocol/method";
import { routineMethods } from "../../../protocol/routine-api";
import { collabOptions, startChoices } from "../commands/collab-options";
import type { ChatCommand, ChatRequest } from "../commands/command";
import { paramsIn, parsed, readLeadingOptions, required, specsOf } from "../commands/options";
import type { RepositoryServices } from "../commands/repository";
import { code, paragraphs } from "../text/format";
import { receiptText, routineListText, routineText } from "./wording";

const SHOWN_RECEIPTS = 10;
const EXAMPLE = '!routine add triage --cron "0 9 * * 1-5" Sum up the new TODOs';
/** As in `--every 1h 30m` or `--every 1d at 9am`, where the option takes only the first word. */
const REST_OF_SCHEDULE =
  /^(at \d\S*|\d+ ?([smhd]|mins?|minutes?|hours?|[ap]m)|\d\d?:\d\d|(on )?(week(day|end)|(mon|tues|wednes|thurs|fri|satur|sun)day)s)(?=[\s,:]|$)/i;
const HELP = [
  `- \`!routine add NAME OPTIONS PROMPT\`, as in \`${EXAMPLE}\``,
  '  - When: `--every 2h`, `--cron "0 9 * * 1-5"` or `--at "2027-01-05 09:00"`; `--tz Europe/Berlin`; `--missed skip`',
  "  - How: `--agent`, `--model`, `--cwd`, `--ref main`, `--access write`, `--web`, `--timeout 10m`, `--quiet`",
  '  - For a collaboration, `--goal "TEXT"` and the options of `!collab`',
  "  - Results come to this channel, or go `--to CHANNEL`, `--to @USER` or stay `--local`",
  "- `!routine list`",
  "- `!routine runs NAME`, `run NAME`, `pause NAME`, `resume NAME`, `remove NAME`",
].join("\n");

interface Parts extends RepositoryServices {
  routines: Handlers<typeof routineMethods>;
  clock: Clock;
}

type Action = (name: string, request: ChatRequest) => Promise<string>;

export function routineCommand({ routines, clock, ...services }: Parts): ChatCommand {
  const actions: Record<string, Action> = {
    async add(name, request) {
      const wanted = parseParams(routineMethods.add, {
        name,
        ...(await readRoutine(services, request)),
      });
      return routineText(await routines.add(wanted), request.channel.id, clock.now());
    },
    pause: async (name, { channel }) =>
      routineText(await routines.pause({ name }), channel.id, clock.now()),
    resume: async (name, { channel }) =>
      routineText(await routines.resume({ name }), channel.id, clock.now()),
    async run(name) {
      const { timeZone } = (await routines.get({ name })).schedule;
      return `${code(name)} · ${receiptText(await routines.run({ name }), timeZone)}`;
    },
    async runs(name, { channel }) {
      const routine = await routines.get({ name });
      const { receipts } = await routines.runs({ name, limit: SHOWN_RECEIPTS });
      const lines = receipts.map((each) => `- ${receiptText(each, routine.schedule.timeZone)}`);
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
    usage: "add|list|runs|run|pause|resume|remove",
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

async function readRoutine(services: RepositoryServices, request: ChatRequest) {
  const { agents } = services;
  const { options, text } = readLeadingOptions(request.args, {
    ...specsOf([...SCHEDULE_OPTIONS, DESTINATION, ...ONE_AGENT_OPTIONS], agents.names()),
    ...collabOptions(agents),
    local: "flag",
  });
  if (request.hasFiles) {
    const advice = "Put it in the routine's directory, and name it in the prompt.";
    throw invalidInput(`A routine cannot keep an attachment. ${advice}`);
  }
  const [unread] = REST_OF_SCHEDULE.exec(text) ?? [];
  if (unread) {
    throw invalidInput(
      `Is "${unread}" a part of the schedule? Then write all of it as one value, such as \`--every 1h30m\` or \`--cron "0 9 * * 1-5"\`. If not, begin the prompt with other words.`,
    );
  }
  const stray = strayOption(options.goal, PAIR_OPTIONS, ({ flag }) => flag in options);
  if (stray) throw invalidInput(stray);

  const settings = { agent: request.agent, ...paramsIn(AGENT_TASK_OPTIONS, options) };
  return {
    schedule: {},
    destination: request.channel.id,
    ...paramsIn([...SCHEDULE_OPTIONS, DESTINATION], options),
    ...(options.local && { destination: null }),
    task:
      options.goal === undefined
        ? { kind: "agent", prompt: required(text, EXAMPLE), ...settings }
        : { kind: "collaboration", ...(await startChoices(services, request, options, text)) },
  };
}
