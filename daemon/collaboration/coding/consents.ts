import type { Consent } from "../../protocol/coding";
import { BridgeError } from "../../protocol/errors";
import type { Board } from "../state/board";
import { raiseItem } from "../state/ledger";
import { bullets, fenced } from "../text";
import { BASE_DEPENDENCIES, type Code, codeOf, lastRun, updateCode } from "./code-state";
import { consentFingerprint } from "./commands/review";

const MAX_SHOWN_CHARS = 3000;
/** Matches nothing that can be wanted, so set-up runs again whichever way the user answers. */
const UNKNOWN_DEPENDENCIES = "unknown";

type Kind = Consent["kind"];

/** What the user would be consenting to as things stand, or null if there is nothing to ask. */
function fingerprintOf(code: Code, kind: Kind): string | null {
  if (kind === "failing_base") {
    const outcome = lastRun(code.runs, "base", code.base)?.outcome;
    return outcome === "failed" || outcome === "timed_out" ? code.base : null;
  }
  if (kind === "dependencies" && code.setupCommand === null) return null;
  return consentFingerprint(code.notices, kind);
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

export function askForConsents(board: Board): void {
  for (const kind of ["failing_base", "dependencies", "test_script"] as const) {
    const code = codeOf(board);
    // Set-up runs in the seats' worktrees, so they must hold no manifest but the one that is shown.
    if (kind === "dependencies" && hasUnmergedWork(code)) continue;
    if (consentState(code, kind) === "not_asked") ask(board, kind, questionFor(code, kind));
    else if (kind === "dependencies") offerSetUpAgain(board);
  }
}

function hasUnmergedWork({ conflict, uncommitted }: Code): boolean {
  return conflict !== null || uncommitted.some(({ blocking }) => blocking);
}

function ask(board: Board, kind: Kind, text: string): void {
  const code = codeOf(board);
  const fingerprint = fingerprintOf(code, kind);
  if (fingerprint === null) return;
  const { id: item } = raiseItem(board, { kind: "question", raisedBy: "bridge", text });
  updateCode(board, { consents: [...code.consents, { item, kind, fingerprint, granted: null }] });
}

/**
 * Set-up failed, and the implementer has left the manifests as they were: the cause may be in
 * another file, the network or a grant. Their code may have changed, so another try needs a yes.
 */
function offerSetUpAgain(board: Board): void {
  const code = codeOf(board);
  const { step, synthesizer } = board.run;
  const failed = code.runs.find(({ id }) => id === code.installed?.failedRun);
  const hasHadATurn = step.parts.some(({ seat, done }) => seat === synthesizer && done);
  if (!failed || failed.step === step.number || !hasHadATurn) return;
  if (consentState(code, "dependencies") !== "granted") return;

  const output = fenced(failed.tail.slice(-MAX_SHOWN_CHARS));
  const news = `Set-up failed (run ${failed.id}), and the agents have kept their dependencies.`;
  ask(board, "dependencies", `${news} ${questionFor(code, "dependencies")}\n\n${output}`);
  updateCode(board, {
    installed: { dependencies: UNKNOWN_DEPENDENCIES, question: null, failedRun: null },
  });
}

function questionFor(code: Code, kind: Kind): string {
  if (kind === "failing_base") {
    const output = lastRun(code.runs, "base", code.base)?.tail.slice(-MAX_SHOWN_CHARS) ?? "";
    return `The tests fail before any change. Go on anyway (yes), or cancel (no)? No agent has worked yet.\n\n${fenced(`$ ${code.testCommand}\n${output}`)}`;
  }
  const question =
    kind === "dependencies"
      ? `The agents changed the dependencies. Run the set-up on their code, with the network (yes), or test with the base's dependencies (no)?\n\n${fenced(code.setupCommand ?? "")}`
      : "The agents changed what the test command runs. Accept that (yes), or have them undo it (no)?";
  const notices = code.notices.filter((notice) => notice.kind === kind);
  const list = bullets(notices.map(({ path, detail }) => `${path}: ${detail}`));
  return `${question}\n\n${fenced(list)}\n\n${fenced(diffOfFiles(code, notices))}`;
}

function diffOfFiles({ diff }: Code, files: { path: string }[]): string {
  const isWanted = (part: string) =>
    files.some(({ path }) => part.split("\n", 1)[0]?.includes(path));
  const shown = (diff ?? "")
    .split(/^(?=diff --git )/m)
    .filter(isWanted)
    .join("");
  const isWhole = shown !== "" && shown.length <= MAX_SHOWN_CHARS;
  return isWhole
    ? shown
    : `${shown.slice(0, MAX_SHOWN_CHARS)}\n[The rest is in the integration worktree.]`;
}

/** Reads the user's answer to an item, if that item asks for a consent. */
export function answerConsent(board: Board, item: string, answer: string): void {
  const consents = board.state.code?.consents ?? [];
  const consent = consents.find((candidate) => candidate.item === item);
  if (!consent) return;

  // Only a word that stands alone: "no problem" is not a no.
  const word = /^(yes|y|no|n)(?=\s*($|\p{P}))/iu.exec(answer)?.[0];
  if (word === undefined) {
    throw new BridgeError(
      "invalid_input",
      `${item} asks for consent: answer "yes" or "no". A reason may follow after a comma.`,
    );
  }
  const granted = /^y/i.test(word);
  updateCode(board, {
    consents: consents.map((each) => (each === consent ? { ...each, granted } : each)),
  });
  if (consent.kind === "failing_base" && !granted) board.setStatus("cancelled");
}
