import { nameSome } from "../../../../present/plain-text";
import { PROPOSED } from "../../../../repository/commands/settle";
import { consentFingerprint } from "../../../../repository/commands/review";
import { SetUpFailed } from "../../../../repository/environment/installer";
import { NO_VALUE } from "../../../../repository/environment/shell";
import type { Workshop } from "../workshop";
import { BASE_DEPENDENCIES, codeOf, markTouched, updateCode } from "../code-state";
import { wantedDependencies } from "../consents";
import { integrate } from "./integrate";

const NOT_REMADE = "Set-up cannot make this again without the network";

/** Gets the dependencies: those of the base, or those of a change that the user has accepted. */
export async function install(workshop: Workshop, signal: AbortSignal): Promise<void> {
  const isBase = wantedDependencies(workshop.code) === BASE_DEPENDENCIES;
  let failedRun: number | null = null;
  try {
    await (isBase ? installBase(workshop, signal) : installChanged(workshop, signal));
  } catch (error) {
    if (isBase || signal.aborted || !(error instanceof SetUpFailed)) throw error;
    failedRun = error.run.id;
  }
  if (signal.aborted || workshop.code.testCommand === "") return;

  const { installer, shell } = await workshop.tester();
  const { record } =
    (await (isBase ? installer.findShared() : installer.findOwn()))?.installation ?? {};
  const stale = record && (record.fixed.length > 0 || !record.rebuilds);
  const what = record?.fixed.length ? nameSome(record.fixed) : "what its install scripts made";
  await workshop.change((stored) => {
    const code = codeOf(stored);
    const dependencies = wantedDependencies(code) ?? BASE_DEPENDENCIES;
    const question = code.consents.findLast(({ kind }) => kind === "dependencies")?.item ?? null;
    const warnings = code.warnings.filter(
      (warning) => !warning.startsWith(NOT_REMADE) && !warning.startsWith(NO_VALUE),
    );
    // Also if the tests pass, since they may skip what needs the variable.
    if (shell.unsetGrants) warnings.push(shell.unsetGrants);
    if (stale) warnings.push(`${NOT_REMADE}, so the tests may use it as set-up left it: ${what}.`);
    updateCode(stored, { installed: { dependencies, question, failedRun }, warnings });
  });
}

/** Commands that have worked here before are tested on the base beside the first turn. */
async function installBase(workshop: Workshop, signal: AbortSignal): Promise<void> {
  const tester = await workshop.tester();
  const { testCommand, testCommandFrom, installed, firstRun, setupCommand } = workshop.code;
  const found = await tester.installer.findShared();
  if (found && setupCommand !== null && !installed) {
    await workshop.change((stored) => {
      stored.notice("The dependencies are installed already, from an earlier run.");
    });
  }
  const isFamiliar = firstRun === 1 && found?.installation.record.tried.includes(testCommand);
  if (installed || isFamiliar) return;

  const [tests] = await tester.testBase(signal);
  if (tests?.outcome !== "no_tests" || !testCommandFrom.startsWith(PROPOSED)) return;
  await workshop.change((stored) => {
    updateCode(stored, { testCommand: "", testCommandFrom: `\`${testCommand}\` found no tests` });
  });
}

async function installChanged(workshop: Workshop, signal: AbortSignal): Promise<void> {
  const { installer } = await workshop.tester();
  const rewritten = await installer.installOwn(workshop.code.commit, signal);
  if (rewritten.length === 0) return;

  const implementer = workshop.stored.run.synthesizer;
  await workshop.change((stored) => markTouched(stored, implementer, "commit"));
  const { trees } = await workshop.workspace();
  await trees[implementer].write(rewritten.map(({ path, after }) => ({ path, version: after })));
  await integrate(workshop);
  await extendConsent(workshop);
}

/** The consent also covers what the user's own command has just written, such as a lockfile. */
function extendConsent(workshop: Workshop): Promise<void> {
  return workshop.change((stored) => {
    const { consents, notices } = codeOf(stored);
    const latest = consents.findLast(({ kind }) => kind === "dependencies");
    const fingerprint = consentFingerprint(notices, "dependencies");
    if (fingerprint === null) return;
    updateCode(stored, {
      consents: consents.map((each) => (each === latest ? { ...each, fingerprint } : each)),
    });
  });
}
