import { hashOf } from "../../../host/sha256";
import { diffSections } from "../../../present/plain-text";
import { counted } from "../../../present/wording";
import { yesOrNo } from "../../../present/yes-or-no";
import type { Consent } from "../../../protocol/coding";
import { invalidInput } from "../../../protocol/errors";
import { consentFingerprint } from "../../../repository/commands/review";
import type { Candidate } from "../../../repository/testing/tester";
import { raiseItem } from "../../engine/state/ledger";
import { isDrafting } from "../../engine/state/records";
import type { Code, CommandRunRecord } from "../../engine/state/repository-records";
import type { StoredRun } from "../../engine/state/stored-run";
import { bullets, fenced } from "../../engine/text";
import { doubtsAbout, KNOWN_FAILURES_HIDE } from "./caveats";
import {
  BASE_DEPENDENCIES,
  codeOf,
  lastRun,
  replaceCommands,
  testRunsOf,
  updateCode,
} from "./code-state";

const MAX_SHOWN_CHARS = 3000;
/** Matches nothing that can be wanted, so set-up runs again whichever way the user answers. */
const UNKNOWN_DEPENDENCIES = "unknown";

type Kind = Consent["kind"];

/** What the user would be consenting to as things stand, or null if there is nothing to ask. */
function fingerprintOf(code: Code, kind: Kind): string | null {
  switch (kind) {
    case "commands":
      return code.testCommand === "" ? hashOf(code.proposal) : null;
    case "failing_base":
      return failuresOnBase(code).length > 0 ? `${code.base} from run ${code.firstRun}` : null;
    case "unseen":
      return doubtsAbout(code).length > 0 ? hashOf([code.commit, doubtsAbout(code)]) : null;
    case "dependencies":
      return code.setupCommand === null ? null : consentFingerprint(code.notices, kind);
    case "test_script":
      return consentFingerprint(code.notices, kind);
  }
}

function failuresOnBase(code: Code): CommandRunRecord[] {
  const runs = testRunsOf(code, "base").filter((run) => run !== undefined);
  return runs.filter(({ outcome }) => outcome === "failed" || outcome === "timed_out");
}

/** Only the latest answer of a kind counts, and only for exactly what it was about. */
export function consentState(code: Code, kind: Kind) {
  const fingerprint = fingerprintOf(code, kind);
  if (fingerprint === null) return "not_needed";
  const latest = code.consents.findLast((consent) => consent.kind === kind);
  if (latest?.fingerprint !== fingerprint) return "not_asked";
  if (latest.granted === null) return "asked";
  if (!latest.granted) return "declined";
  // A yes is good for one set-up: dependencies that are undone and redone come with other code.
  const { installed } = code;
  const isSpent = installed?.question === latest.item && installed.dependencies !== fingerprint;
  return isSpent ? "not_asked" : "granted";
}

/** Which dependencies the worktrees should have; null while that is for the user to say. */
export function wantedDependencies(code: Code): string | null {
  const state = consentState(code, "dependencies");
  if (state === "granted") return fingerprintOf(code, "dependencies");
  return state === "not_needed" || state === "declined" ? BASE_DEPENDENCIES : null;
}

export function askForConsents(stored: StoredRun): void {
  if (codeOf(stored).testCommand === "") {
    // An agent has a turn first, in which to propose them.
    const hasHadATurn = stored.run.step.parts.some(({ done }) => done);
    if (hasHadATurn && consentState(codeOf(stored), "commands") === "not_asked") {
      ask(stored, "commands", commandsQuestion(codeOf(stored), stored.id));
    }
    return;
  }
  for (const kind of ["failing_base", "dependencies", "test_script"] as const) {
    const code = codeOf(stored);
    // Set-up runs in the seats' worktrees, so they must hold no manifest but the one that is shown.
    if (kind === "dependencies" && hasUnmergedWork(code)) continue;
    if (consentState(code, kind) === "not_asked") ask(stored, kind, questionFor(stored, kind));
    else if (kind === "dependencies") offerSetUpAgain(stored);
  }
}

/** Tests that do not see the change go back to the author once, and then to the user. */
export function askAboutDoubt(stored: StoredRun): void {
  const code = codeOf(stored);
  const { step, phase, synthesizer } = stored.run;
  if (consentState(code, "unseen") !== "not_asked") return;
  if (code.returnedInStep === null) {
    updateCode(stored, { returnedInStep: step.number });
    return;
  }
  const hasAnswered = step.parts.some(({ seat, done }) => seat === synthesizer && done);
  if (!isDrafting(phase) || !hasAnswered || step.number === code.returnedInStep) return;
  const question =
    "The tests were not shown to see all of this change, and the author has had a turn to fix that. Go on with it untested (yes), or send it back again (no)?";
  ask(
    stored,
    "unseen",
    `${question} ${otherCommands(stored.id)}\n\n${fenced(doubtsAbout(code).join("\n"))}`,
  );
}

function hasUnmergedWork({ conflict, uncommitted }: Code): boolean {
  return conflict !== null || uncommitted.some(({ blocking }) => blocking);
}

function ask(stored: StoredRun, kind: Kind, text: string): void {
  const code = codeOf(stored);
  const fingerprint = fingerprintOf(code, kind);
  if (fingerprint === null) return;
  const { id: item } = raiseItem(stored, { kind: "question", raisedBy: "bridge", text });
  updateCode(stored, { consents: [...code.consents, { item, kind, fingerprint, granted: null }] });
}

/**
 * Set-up failed, and the implementer has left the manifests as they were: the cause may be in
 * another file, the network or a grant. Their code may have changed, so another try needs a yes.
 */
function offerSetUpAgain(stored: StoredRun): void {
  const code = codeOf(stored);
  const { step, synthesizer } = stored.run;
  const failed = code.runs.find(({ id }) => id === code.installed?.failedRun);
  const hasHadATurn = step.parts.some(({ seat, done }) => seat === synthesizer && done);
  if (!failed || failed.step === step.number || !hasHadATurn) return;
  if (consentState(code, "dependencies") !== "granted") return;

  const output = fenced(failed.tail.slice(-MAX_SHOWN_CHARS));
  const news = `Set-up failed (run ${failed.id}), and the agents have kept their dependencies.`;
  ask(stored, "dependencies", `${news} ${questionFor(stored, "dependencies")}\n\n${output}`);
  updateCode(stored, {
    installed: { dependencies: UNKNOWN_DEPENDENCIES, question: null, failedRun: null },
  });
}

function otherCommands(id: string): string {
  return `If the command is wrong, change it: agent-bridge commands ${id} --test-command "..."`;
}

function commandsQuestion({ proposal, testCommandFrom }: Code, id: string): string {
  if (!proposal) {
    return `There is no test command (${testCommandFrom}), and no work starts without one. Name it with: agent-bridge commands ${id} --test-command "..." --save. Or cancel the run (no).`;
  }
  const { folder, setup, build, test, checks } = proposal;
  const lines = Object.entries({
    folder,
    "set-up, with the network and your registry logins": setup,
    build,
    test,
    ...checks,
  })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return `An agent read the repository and proposes these commands. Use them, and save them for this repository (yes), or name your own (no)?\n\n${fenced(lines.join("\n"))}`;
}

function hasKnownFailures(code: Code): boolean {
  const { failed = 0, stoppedEarly = false } = lastRun(code, "base", code.base)?.tests ?? {};
  return failed > 0 && !stoppedEarly;
}

function failingBaseQuestion(code: Code, id: string): string {
  const failures = failuresOnBase(code);
  const known = failures.find(({ purpose }) => purpose === "base")?.tests;
  const subject = failures.map(({ name }) =>
    name === undefined ? "the tests" : `the check ${name}`,
  );
  const accepted = `Accept ${counted(known?.failed ?? 0, "known failure")}, and allow no new one (yes), or cancel (no)?`;
  const offer = hasKnownFailures(code)
    ? [accepted, KNOWN_FAILURES_HIDE]
    : ["Go on (yes), or cancel (no)? To complete, the change has to make them pass."];
  if (known?.stoppedEarly) {
    offer.push("They cannot be accepted as known, since they may keep other tests from running.");
  }
  if (failures.some(({ name }) => name !== undefined)) {
    offer.push("A check always has to pass; --check NAME= drops one.");
  }
  const shown = failures.map(({ command, tail }) =>
    fenced(`$ ${command}\n${tail.slice(-MAX_SHOWN_CHARS)}`),
  );
  return [
    `These fail before any change: ${subject.join(", ")}. ${offer.join(" ")} ${otherCommands(id)}`,
    `If they lacked something, such as a grant or a running database, provide it and try them again: agent-bridge commands ${id}`,
    ...(known?.failed ? [fenced(known.failures.join("\n"))] : []),
    ...shown,
  ].join("\n\n");
}

function questionFor(
  stored: StoredRun,
  kind: "failing_base" | "dependencies" | "test_script",
): string {
  const code = codeOf(stored);
  if (kind === "failing_base") return failingBaseQuestion(code, stored.id);
  const question =
    kind === "dependencies"
      ? `The agents changed the dependencies. Run the set-up on their code, with the network and your registry logins, which that code could read (yes), or test with the base's dependencies (no)?\n\n${fenced(code.setupCommand ?? "")}`
      : "The agents changed what the test command runs. Accept that (yes), or have them undo it (no)?";
  const notices = code.notices.filter((notice) => notice.kind === kind);
  const list = bullets(notices.map(({ path, detail }) => `${path}: ${detail}`));
  return `${question}\n\n${fenced(list)}\n\n${fenced(diffOfFiles(code, notices))}`;
}

function diffOfFiles({ diff }: Code, files: { path: string }[]): string {
  const isWanted = (part: string) =>
    files.some(({ path }) => part.split("\n", 1)[0]?.includes(path));
  const shown = diffSections(diff ?? "")
    .filter(isWanted)
    .join("");
  const isWhole = shown !== "" && shown.length <= MAX_SHOWN_CHARS;
  return isWhole
    ? shown
    : `${shown.slice(0, MAX_SHOWN_CHARS)}\n[The rest is in the integration worktree.]`;
}

/** Reads the user's answer to an item, if that item asks for a consent. */
export function answerConsent(stored: StoredRun, item: string, answer: string): void {
  const consents = stored.state.code?.consents ?? [];
  const consent = consents.find((candidate) => candidate.item === item);
  if (!consent) return;

  const granted = yesOrNo(answer);
  if (granted === undefined) {
    throw invalidInput(
      `${item} asks for consent: answer "yes" alone, or "no". A no may give its reason after a comma.`,
    );
  }
  updateCode(stored, {
    consents: consents.map((each) => (each === consent ? { ...each, granted } : each)),
  });
  if (consent.kind === "failing_base" && !granted) stored.setStatus("cancelled");
  if (consent.kind === "commands") settleProposal(stored, granted);
}

function settleProposal(stored: StoredRun, granted: boolean): void {
  const { proposal } = codeOf(stored);
  if (proposal && granted) replaceCommands(stored, proposal, "proposed by an agent, and confirmed");
  else if (proposal) updateCode(stored, { proposal: null });
  else if (!granted) stored.setStatus("cancelled");
  else throw invalidInput(`A yes is no command. ${otherCommands(stored.id)}`);
}

/** The change, and what the user has said about how it is tested. */
export function candidateToTest(code: Code): Candidate {
  return {
    commit: code.commit,
    hasOwnEnvironment:
      code.installed?.failedRun === null &&
      ![BASE_DEPENDENCIES, UNKNOWN_DEPENDENCIES].includes(code.installed.dependencies),
    acceptsKnownFailures:
      hasKnownFailures(code) && consentState(code, "failing_base") === "granted",
  };
}
