import { parseParams } from "../../../client/rpc";
import { collaborationMethods, type Control, CONTROLS } from "../../../protocol/collaboration-api";
import { invalidInput } from "../../../protocol/errors";
import type { CommandContext } from "../context";
import {
  collabOptions,
  followUpOptions,
  requireAllowedRun,
  runToFollow,
  startChoices,
} from "./collab-options";
import { adoptRun, listRuns, showDiff } from "./collab-results";
import type { ChatCommand, ChatRequest } from "./command";
import { followRun, requireNoRun } from "./follow-run";
import { readLeadingOptions, required } from "./options";

/** With the words that `!stop` and `!routine` teach, which would otherwise be taken for a goal. */
const CONTROL_WORDS = new Map<string, Control>([
  ...CONTROLS.map((name) => [name, name] as const),
  ["stop", "pause"],
  ["resume", "continue"],
]);

/** As in "cancel it" or "stop 3f2a". A longer text that begins with such a word is a goal. */
const CONTROL_WITH_WORDS = /^(\w+)((?:[,\s]+\S+){1,2})$/;

export function collabCommand(context: CommandContext): ChatCommand {
  const { talk, follower, guidance } = context;

  async function start(request: ChatRequest): Promise<string | undefined> {
    const followed = follower.followedIn(request.place?.rootId);
    if (followed?.requestKey === request.key) return;
    const completedHere = follower.completedIn(request.place?.rootId);
    const specs = { ...collabOptions(context.agents), ...followUpOptions(completedHere) };
    const { options, text } = readLeadingOptions(request.args, specs);
    const from = runToFollow(options, completedHere);
    const isAnother = request.isInMainBox === true && from === undefined;
    if (!isAnother) requireNoRun(context, request);
    if (from !== undefined)
      await requireAllowedRun(context, options.initiator ?? request.agent ?? "", from);
    const choices = await startChoices(context, request, options, text, from);
    const place = await talk.join(request);
    const run = await request.withFiles(async (sources) => {
      const start = {
        ...choices,
        findings: options.finding,
        update: options.update,
        sources,
        idempotencyKey: request.key,
      };
      return context.collaborations.start(parseParams(collaborationMethods.start, start));
    });
    return followRun(context, run, { place, key: request.key, isAnother });
  }

  return {
    name: "collab",
    usage: "[OPTIONS] GOAL",
    summary: [
      "Give two agents a goal. Attached files become their sources.",
      "Put options before the goal. They are those of `agent-bridge new`, such as `--mode coding`, `--mode review`, `--repository`, `--depth` and `--web`.",
      "While it runs, reply in its thread to guide it, or send `!collab status`, `!collab pause`, `!collab continue` or `!collab cancel`.",
      "`!collab decide Q1 TEXT` answers a question, and `!collab commands --test-command TEXT` changes the test command.",
      "`!collab diff` shows the code, and `!collab adopt` puts an approved change on a new branch. `!collab --update` brings it up to date first.",
      "`!collab --from TEXT` asks for one more thing once the run has completed.",
      "After a review, `!collab --finding P1` fixes a finding, and `!collab dismiss P1 REASON` dismisses it.",
      "`!collab list [WORDS]` finds runs. It also takes `--status` and `--repository`.",
    ].join("\n  - "),
    repeatable: true,
    takesFiles: true,
    async run(request) {
      const word = request.args.toLowerCase().replace(/\.$/, "");
      const control = CONTROL_WORDS.get(word);
      if (control) return guidance.control(request, control);
      const [, first = "", rest] = CONTROL_WITH_WORDS.exec(word) ?? [];
      if (CONTROL_WORDS.has(first) && rest) {
        const ways = `For a run, reply with just \`!collab ${first}\` in its thread. For a goal, write \`--goal "TEXT"\`.`;
        throw invalidInput(`Which run do you mean, or is that a goal? ${ways}`);
      }
      if (word === "help") return `\`!collab ${this.usage}\` ${this.summary}`;
      if (word === "status") {
        return (await guidance.standingIn(request.place?.rootId)) ?? "No collaboration runs here.";
      }
      if (/^commands\s+(--|[—–])/i.test(request.args)) return guidance.setCommands(request);
      const [, verb = "", args = ""] =
        /^(list|diff|adopt)(?:\.?$|\s+([^]*))/i.exec(request.args) ?? [];
      if (verb.toLowerCase() === "list") return listRuns(context, { ...request, args });
      if (verb) {
        const act = verb.toLowerCase() === "diff" ? showDiff : adoptRun;
        return act(context, { ...request, args }, follower.completedIn(request.place?.rootId));
      }
      const [, finding, reason] = /^dismiss\s+(p\d+)\b:?\s*([^]*)/i.exec(request.args) ?? [];
      if (finding) return guidance.dismiss(request, finding, reason || undefined);
      const [, item, text = ""] =
        /^decide(?:\s+([a-z]\d+)\b:?\s*([^]*)|$)/i.exec(request.args) ?? [];
      if (item === undefined && word !== "decide") return start(request);
      return guidance.decide(request, item ?? "", required(text, "!collab decide Q1 use Postgres"));
    },
  };
}
