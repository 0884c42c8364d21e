import type { Summary } from "../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { BridgeError } from "../../daemon/protocol/errors";
import { pairName, standing } from "../../daemon/protocol/wording";
import type { Caller } from "../daemon-link";
import { showPicker } from "../quick-input";
import { label } from "../text";
import { runTitle } from "./rows";

const PICKER_SIZE = 500;

export interface RunChoice {
  title: string;
  fits(run: Summary): boolean;
  /** The error if no run fits. */
  none: string;
}

/** Makes a command that works on the run of the clicked row or, from the palette, asks for one. */
export function onRun(daemon: Caller, choice: RunChoice, act: (run: Summary) => unknown) {
  return async (clicked?: { run?: Summary }) => {
    const run = clicked?.run ?? (await pickRun(daemon, choice));
    if (run) await act(run);
  };
}

async function pickRun(daemon: Caller, choice: RunChoice): Promise<Summary | undefined> {
  const { collaborations } = await daemon.call(collaborationMethods.list, { limit: PICKER_SIZE });
  const choices = collaborations
    .filter((run) => choice.fits(run))
    .map((run) => ({
      label: label(runTitle(run)),
      detail: label(`${standing(run)} · ${pairName(run)} · ${run.id}`),
      run,
    }));
  if (choices.length === 0) throw new BridgeError("not_found", choice.none);
  const options = { title: choice.title, matchOnDetail: true };
  return (await showPicker(choices, options))?.run;
}
