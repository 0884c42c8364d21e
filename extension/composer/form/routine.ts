import { relative } from "node:path";
import { messageOf } from "../../../daemon/host/errors";
import { isInside } from "../../../daemon/host/locations";
import { asLabel } from "../../../daemon/present/options/naming";
import { routineName } from "../../../daemon/present/options/parsers";
import { upcomingInWords } from "../../../daemon/present/routine-wording";
import type { ParamsOf } from "../../../daemon/protocol/method";
import { routineMethods, type ScheduleRequest } from "../../../daemon/protocol/routine-api";
import { withExcerpts } from "../../threads/excerpt";
import { excerptsIn, nameOf, pathsIn } from "../drafts";
import type { Facts, RunRequest } from "./facts";
import type { Form } from "./form";
import { askOneAgent } from "./one-agent";
import { askWeb } from "./run";

export type RoutineRequest = ParamsOf<typeof routineMethods.add>;
type Task = RoutineRequest["task"];

const NAME_WORDS = 3;
const NAME_CHARACTERS = 32;
const USUAL_SCHEDULE = "weekdays at 9am";

const ACCESS = [
  { value: "read-only", label: "Read only" },
  { value: "write", label: "May write" },
  { value: "full", label: "Full access" },
] as const;
const MISSED = [
  { value: "run-once", label: "Run once" },
  { value: "skip", label: "Skip it" },
] as const;

export function askWhen(form: Form, facts: Facts): Omit<RoutineRequest, "task"> {
  const { edited } = facts;
  form.begin("When");
  const schedule = askSchedule(form, facts);
  const missed = form.choice("missed", "If it is missed", MISSED).value;

  form.begin("Routine");
  const name = edited?.name ?? askName(form, facts);
  const placeholder = "A channel or @user, or only here";
  const canDeliver = facts.hasChat || form.isGiven("destination");
  const destination = canDeliver
    ? form.text("destination", "Results go to", { placeholder })
    : null;
  return { name, schedule, missed, destination: destination ?? null };
}

/** It has no words if an edited routine is to keep its schedule, so that an interval does not restart. */
function askSchedule(form: Form, facts: Facts): ScheduleRequest {
  const { edited, now } = facts;
  const timeZone = edited?.schedule.timeZone ?? facts.timeZone;
  const placeholder = edited?.scheduleInWords ?? USUAL_SCHEDULE;
  const typed = form.text("schedule", "Schedule", {
    placeholder,
    note: "Such as “every 2 hours” or “tomorrow 14:00”.",
  });
  if (edited && typed === undefined) return {};

  const schedule = { when: typed ?? USUAL_SCHEDULE, timeZone };
  const { result, error } = facts.ask(routineMethods.preview, schedule);
  if (error !== undefined) form.refuse("schedule", messageOf(error, asLabel));
  if (result) {
    const [next = "never"] = upcomingInWords(result, now);
    form.remark(`${result.scheduleInWords}. Next: ${next}.`);
  }
  return schedule;
}

function askName(form: Form, { text, routineNames }: Facts): string {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["routine"];
  const stem = Array.from(words.slice(0, NAME_WORDS).join("-")).slice(0, NAME_CHARACTERS).join("");
  const usual = freeName(stem, routineNames);
  const name = form.parsed("name", "Name", (typed) => routineName(typed || usual), {
    placeholder: usual,
  });
  if (name !== undefined && routineNames.includes(name)) {
    const free = freeName(name.slice(0, NAME_CHARACTERS), routineNames);
    form.refuse("name", `There is already a routine named ${name}.`);
    form.remark("", [{ label: `Name It ${free}`, set: { name: free } }]);
  }
  return name ?? usual;
}

function freeName(stem: string, taken: string[]): string {
  let name = stem;
  for (let copy = 2; taken.includes(name); copy += 1) name = `${stem}-${copy}`;
  return name;
}

/** Its files are read anew at each run. A selection is quoted as it is now. */
export function pairTask({ text, attachments, workspace }: Facts, request: RunRequest): Task {
  const goal = withExcerpts(text, excerptsIn(attachments)).trim() || undefined;
  return { kind: "collaboration", workspace, ...request, goal, sources: pathsIn(attachments) };
}

export function askAgentTask(form: Form, facts: Facts): Task {
  const { agent, model, cwd } = askOneAgent(form, facts);
  form.begin("Each run");
  const ref = cwd && form.text("ref", "Branch or tag", { placeholder: "Your files as they are" });
  const access = form.choice("access", "Access", ACCESS).value;
  const web = askWeb(form, false);
  const quiet = form.toggle("quiet", "Send nothing when there is nothing to report", false, {
    startsLine: true,
  });
  const text = [facts.text, ...nameFiles(form, facts, cwd)].join("\n\n");
  const prompt = withExcerpts(text, excerptsIn(facts.attachments));
  return { kind: "agent", prompt, agent, model, cwd, ref, access, web, quiet };
}

/** It is given no files, so the prompt names those that it can read. */
function nameFiles(form: Form, { attachments }: Facts, cwd: string | undefined): string[] {
  return attachments.flatMap((each) => {
    if (!("path" in each)) return [];
    if (cwd && isInside(each.path, cwd)) return `See ${relative(cwd, each.path) || "."}`;
    const problem = `A routine of one agent reads only its folder, and ${nameOf(each)} is not in it.`;
    form.block(problem, [
      { label: `Remove ${nameOf(each)}`, errand: { do: "detach", id: each.id } },
    ]);
    return [];
  });
}
