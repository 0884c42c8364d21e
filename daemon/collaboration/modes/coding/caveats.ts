// What the tests showed about a change, and all that the user should know before relying on that.
import { nameSome } from "../../../present/plain-text";
import { counted } from "../../../present/wording";
import { hasPassed } from "../../../present/states";
import type { CommandRun, Standing } from "../../../protocol/coding";
import { leftOutCaveats } from "../../engine/snapshot/describe";
import { idsOf } from "../../engine/state/ledger";
import type { Code } from "../../engine/state/repository-records";
import { lastRun, reproductionsOn, standingOf } from "./code-state";

const STANDINGS: Record<Standing["kind"], string> = {
  proved: ", and they fail without the change.",
  loaded: " and load the changed code, but no test tells the old from the new.",
  not_covered: ", but they do not cover this change: it has no source code.",
  unseen: "",
};

export const KNOWN_FAILURES_HIDE =
  "What they check is not tested, and a file that fails as a whole may run none of its tests.";

/** Null until the tests have passed. It never says so of a change that they do not see. */
export function testedInWords(code: Code, isCompleted: boolean): string | null {
  const tests = testsInWords(code, isCompleted);
  const mended = reproductionsOn(code)
    .filter(isClean)
    .map(({ name }) => name);
  return tests && mended.length > 0
    ? `${tests} No longer reproduced: ${mended.join(", ")}.`
    : tests;
}

function testsInWords(code: Code, isCompleted: boolean): string | null {
  const run = lastRun(code, "gate", code.commit);
  if (!run || !hasPassed(run)) return null;
  const standing = standingOf(code);
  const doubts = doubtsAbout(code);
  if (doubts.length > 0) return `NOT TESTED: ${doubts.join(" ")}`;

  const passed = run.outcome === "passed" ? "Its tests passed" : "Its tests had no new failure";
  if (standing) return passed + STANDINGS[standing.kind];
  return isCompleted ? `${passed}. Whether they see the change was not checked.` : null;
}

/** Why tests that pass may say nothing about the change. Only the user can overrule these. */
export function doubtsAbout(code: Code): string[] {
  const run = lastRun(code, "gate", code.commit);
  if (!hasPassed(run)) return [];
  const { vanished = 0, missing = [] } = run?.tests ?? {};
  const { unseen = [], unprobed = [], endsTests = [] } = standingOf(code) ?? {};
  const named = missing.length > 0 ? `, such as ${missing.slice(0, 3).join(", ")}` : "";
  return [
    unseen.length > 0 &&
      `The tests do not see ${nameSome(unseen)}: they end the same way with garbage in ${unseen.length === 1 ? "that file" : "those files"}.`,
    unprobed.length > 0 && `It could not be checked whether the tests see ${nameSome(unprobed)}.`,
    endsTests.length > 0 &&
      `The tests reach a new exit with 0 in ${nameSome(endsTests)}, which may end them early, and their runner would not notice.`,
    vanished > 0 &&
      `Fewer tests ran than should have: ${counted(vanished, "test")} went missing${named}.`,
  ].filter((doubt) => doubt !== false);
}

export function codeCaveats(code: Code): string[] {
  const onTop =
    "It starts on top of your uncommitted work. That is no part of the change, but the tests run with it.";
  return [
    ...(code.uncommittedOn === null ? [] : [onTop]),
    ...leftOutCaveats(code.leftOut),
    ...code.warnings,
    ...testCaveats(code),
  ];
}

/** Those about the change and its tests, which name nothing that is private to the checkout. */
export function testCaveats(code: Code): string[] {
  const run = lastRun(code, "gate", code.commit);
  const { fewer = 0, vanished = 0, failed = 0, failures = [] } = run?.tests ?? {};
  const { unloadedTests = [] } = standingOf(code) ?? {};
  const answerTo = (kind: string) => code.consents.findLast((each) => each.kind === kind)?.granted;
  const noticesOf = (...kinds: string[]) => code.notices.filter(({ kind }) => kinds.includes(kind));
  const runs = code.runs.filter(({ id }) => id >= code.firstRun);
  const retried = runs.filter(
    (each) =>
      ["gate", "check"].includes(each.purpose) &&
      each.commit === code.commit &&
      ["failed", "timed_out"].includes(each.outcome) &&
      hasPassed(lastRun(code, each.purpose, each.commit, each.name)),
  );

  return [
    ...code.uncommitted.map(({ seat, text }) => `The ${seat}'s work: ${text}`),
    ...reproductionsOn(code)
      .filter((each) => !isClean(each))
      .map(reproductionCaveat),
    ...noticesOf("tests_removed", "tests_skipped").map(({ path, detail }) => `${path}: ${detail}`),
    fewer > 0 &&
      vanished === 0 &&
      `Fewer tests ran than on the base: ${run?.tests?.ran ?? 0}, and not ${(run?.tests?.ran ?? 0) + fewer}.`,
    hasPassed(run) &&
      failed > 0 &&
      `Known failures, which also fail on the base: ${counted(failed, "test")} (${nameSome(failures)}). ${KNOWN_FAILURES_HIDE}`,
    retried.length > 0 &&
      `This very commit failed in run ${idsOf(retried)} and passed when it was tried again, so a test may be flaky.`,
    unloadedTests.length > 0 && `The test command never loads ${nameSome(unloadedTests)}.`,
    noticesOf("test_script").length > 0 &&
      answerTo("test_script") === true &&
      "The change alters what the test command runs, which you accepted.",
    noticesOf("dependencies").length > 0 &&
      answerTo("dependencies") === false &&
      "The change alters the dependencies, but it was tested with those of the base.",
  ].filter((caveat) => caveat !== false);
}

function isClean({ outcome, exitCode }: CommandRun): boolean {
  return outcome === "passed" && exitCode === 0;
}

function reproductionCaveat({ name = "", outcome, exitCode }: CommandRun): string {
  const subject = `The reproduction of ${name}`;
  if (outcome === "failed") return `${subject} STILL shows the fault.`;
  if (outcome === "timed_out") return `${subject} ran out of time on the fix.`;
  return `${subject} no longer shows the fault, but exits with ${exitCode ?? "a signal"}.`;
}
