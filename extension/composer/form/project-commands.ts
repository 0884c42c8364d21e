import { commandInWords, outcomeInWords } from "../../../daemon/present/coding-wording";
import { withUnseenSpelledOut } from "../../../daemon/present/plain-text";
import { dateAndTime, duration } from "../../../daemon/present/wording";
import type { CodeDetail } from "../../../daemon/protocol/coding";
import { codingMethods } from "../../../daemon/protocol/coding-api";
import type { Facts, TrialOrder, TrialState } from "./facts";
import type { Fix, Form } from "./form";

type Commands = Pick<TrialOrder, "testCommand" | "setupCommand">;
type Place = Partial<Pick<TrialOrder, "repository" | "base">>;
type Proposal = Pick<CodeDetail, "testCommand" | "testCommandFrom" | "setupCommand">;

const TRY: Fix = { label: "Try Them", errand: { do: "try" } };
const TRY_AGAIN: Fix = { ...TRY, label: "Try Again" };

export function commandKey(name: keyof Commands, repository: string | undefined): string {
  return `${name}/${repository ?? ""}`;
}

/** `given` has only what the user changed, so that a proposal is still known as one. */
export function askCommands(form: Form, facts: Facts, place: Place) {
  const { repository, base } = place;
  const proposal = proposalFor(facts, place);
  const setupKey = commandKey("setupCommand", repository);
  const testKey = commandKey("testCommand", repository);
  const details = { control: "command", startsLine: true, isRemembered: true } as const;

  form.begin("Commands");
  const setup = form.text(setupKey, "Set-up, with the network", {
    ...details,
    usual: withUnseenSpelledOut(proposal?.setupCommand ?? ""),
    placeholder: proposal || form.isGiven(setupKey) ? "None" : undefined,
  });
  const proposed = proposal && withUnseenSpelledOut(proposal.testCommand);
  const test = form.text(testKey, "Tests, without the network", {
    ...details,
    usual: proposed,
    placeholder: proposed === "" ? "None was found. An agent will propose one." : proposed,
    note: proposed && !form.isGiven(testKey) ? `It is ${proposal.testCommandFrom}.` : undefined,
  });
  const given: Commands = {
    setupCommand: form.isGiven(setupKey) ? (setup ?? "") : undefined,
    testCommand: form.isGiven(testKey) ? test : undefined,
  };

  const keys = [setupKey, testKey];
  const isChanged = keys.some((key) => form.isGiven(key));
  const resets = isChanged ? [{ label: "Use the Proposed Ones", unset: keys }] : [];
  // A follow-up starts from a commit that only the bridge has.
  if (facts.earlier || repository === undefined || !proposal) return { given };
  const trial: TrialOrder = {
    repository,
    base,
    setupCommand: given.setupCommand ?? proposal.setupCommand ?? "",
    testCommand: given.testCommand ?? (proposal.testCommand || undefined),
  };
  remarkOnTrial(form, facts.trialOf(trial), resets);
  return { given, trial };
}

function proposalFor(facts: Facts, place: Place): Proposal | undefined {
  const { earlier, searchPath } = facts;
  if (earlier?.code) return { ...earlier.code, testCommandFrom: "that of the earlier run" };
  const { repository, base } = earlier?.snapshot
    ? { repository: earlier.snapshot.repository, base: earlier.snapshot.commit }
    : place;
  if (repository === undefined) return undefined;
  const request = { repository, base, from: earlier?.id, searchPath };
  const { result, isStale } = facts.ask(codingMethods.propose, request);
  return isStale ? undefined : result;
}

/** Set-up has the network and the user's registry logins, so a trial never starts by itself. */
function remarkOnTrial(form: Form, state: TrialState | undefined, resets: Fix[]): void {
  if (!state) {
    form.remark("Not tried yet. A trial runs them on a copy, with no agent.", [TRY, ...resets]);
  } else if ("progress" in state) {
    form.remark(state.progress, [{ label: "Stop", errand: { do: "stopTrying" } }]);
  } else if ("error" in state) {
    form.remark(state.error, [TRY_AGAIN, ...resets], { tone: "problem" });
  } else {
    const { ok, steps, notes, problem } = state.trial;
    const outcomes = steps.map(
      (step) => `${commandInWords(step)}: ${outcomeInWords(step)} (${duration(step.durationMs)}).`,
    );
    const verdict = `${ok ? "They worked" : "They did not pass"} at ${dateAndTime(state.at)}.`;
    const saved = state.isSaved && "They are saved in the configuration.";
    const next: Fix[] = [];
    if (ok && !state.isSaved)
      next.push({ label: "Save for This Project", errand: { do: "saveCommands" } });
    if (!ok && steps.length > 0) next.push({ label: "Open Output", errand: { do: "openLog" } });
    const text = [verdict, ...outcomes, problem, ...notes, saved].filter(Boolean).join(" ");
    form.remark(text, [TRY_AGAIN, ...next, ...resets], {
      tone: ok ? "good" : "problem",
      output: steps.find(({ tail }) => tail)?.tail,
    });
  }
}
