import { type ActionName, ACTIONS, allows } from "../../daemon/present/actions";
import { dateAndTime, pairName, standing } from "../../daemon/present/wording";
import type { Summary } from "../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { BridgeError } from "../../daemon/protocol/errors";
import type { Caller } from "../daemon/link";
import { showPicker } from "../ui/prompts";
import { joined, label } from "../ui/text";
import { repositoriesOf, repositoryName, runTitle } from "./title";

const PICKER_SIZE = 500;

export interface RunChoice {
  title: string;
  fits(run: Summary): boolean;
  /** The error if no run fits. */
  none: string;
}

/** The runs that allow an action. `kind` names them, if not every collaboration can. */
export function choiceFor(action: ActionName, kind = "collaboration"): RunChoice {
  const { title, statuses } = ACTIONS[action];
  return {
    title: title.replace("…", ""),
    fits: (run) => allows(run, action),
    none: `No ${kind} is ${new Intl.ListFormat("en", { type: "disjunction" }).format(statuses)}.`,
  };
}

/** Makes a command that works on the run of the clicked row or, from the palette, asks for one. */
export function onRun<Row extends { run?: Summary }>(
  daemon: Caller,
  choice: RunChoice,
  act: (run: Summary, clicked?: Row) => unknown,
) {
  return async (clicked?: Row) => {
    const run = clicked?.run ?? (await pickRun(daemon, choice));
    if (run) await act(run, clicked);
  };
}

async function pickRun(daemon: Caller, choice: RunChoice): Promise<Summary | undefined> {
  const { collaborations } = await daemon.call(collaborationMethods.list, { limit: PICKER_SIZE });
  const repositories = repositoriesOf(collaborations);
  const choices = collaborations
    .filter((run) => choice.fits(run))
    .map((run) => ({
      label: label(runTitle(run)),
      description: label(run.repository ? repositoryName(run.repository, repositories) : ""),
      detail: label(joined(standing(run), dateAndTime(run.createdAt), pairName(run), run.id)),
      run,
    }));
  if (choices.length === 0) throw new BridgeError("not_found", choice.none);
  const options = { title: choice.title, matchOnDescription: true, matchOnDetail: true };
  return (await showPicker(choices, options))?.run;
}
