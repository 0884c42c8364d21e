import { hookStateInWords } from "../../daemon/present/review-wording";
import { hooksReportSchema } from "../../daemon/protocol/setup-api";
import type { DaemonLink } from "../daemon/link";
import { showPicker, tell, whileWaiting } from "../ui/prompts";
import { pickRepository } from "../ui/workspace";
import { runCommandLine } from "./command-line";
import { pickPair } from "./hook-pair";

const TITLE = "Review Hooks";

/** Installs or removes one, through the command line that the hook itself will run. */
export async function changeReviewHooks(program: string, link: DaemonLink): Promise<void> {
  const repository = await pickRepository();
  if (repository === undefined) return;
  const hook = (...args: string[]) =>
    whileWaiting(TITLE, () =>
      runCommandLine(program, ["hook", ...args, `--repository=${repository}`], hooksReportSchema),
    );

  const choices = (await hook("status")).hooks.flatMap((each) => {
    const { name, state } = each;
    const row = { name, detail: hookStateInWords(each) };
    return [
      ...(state === "installed" ? [] : [{ ...row, label: `Install ${name}`, installs: true }]),
      ...(state === "absent" ? [] : [{ ...row, label: `Remove ${name}`, installs: false }]),
    ];
  });
  const choice = await showPicker(choices, {
    title: TITLE,
    placeHolder: "A high or critical finding stops Git. Your other hooks still run.",
  });
  const options = choice?.installs ? await pickPair(link, `${TITLE}: Agents`) : [];
  if (!choice || !options) return;
  const verb = choice.installs ? "install" : "uninstall";
  const { hooks, notes } = await hook(verb, choice.name, ...options);
  tell([...hooks.map(hookStateInWords), ...notes].join(" "));
}
