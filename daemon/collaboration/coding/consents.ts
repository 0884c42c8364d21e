import type { Consent } from "../../protocol/coding";
import { BridgeError } from "../../protocol/errors";
import type { Board } from "../state/board";
import { raiseItem } from "../state/ledger";
import { bullets, fenced } from "../text";
import { BASE_DEPENDENCIES, type Code, codeOf, lastRun, updateCode } from "./code-state";
import { consentFingerprint } from "./commands/review";

const MAX_SHOWN_CHARS = 3000;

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
  return latest.granted ? "granted" : "declined";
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
    const fingerprint = fingerprintOf(code, kind);
    if (fingerprint === null || consentState(code, kind) !== "not_asked") continue;
    const text = questionFor(code, kind);
    const { id: item } = raiseItem(board, { kind: "question", raisedBy: "bridge", text });
    updateCode(board, { consents: [...code.consents, { item, kind, fingerprint, granted: null }] });
  }
}

function questionFor(code: Code, kind: Kind): string {
  if (kind === "failing_base") {
    const output = lastRun(code.runs, "base", code.base)?.tail.slice(-MAX_SHOWN_CHARS) ?? "";
    return `The tests fail before any change. Go on anyway (yes), or cancel (no)? No agent has worked yet.\n\n${fenced(`$ ${code.testCommand}\n${output}`)}`;
  }
  const question =
    kind === "dependencies"
      ? `The agents changed the dependencies. Run the set-up on their code, with the network (yes), or keep what is installed (no)?\n\n${fenced(code.setupCommand ?? "")}`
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

  const word = /^(yes|y|no|n)\b/i.exec(answer)?.[0];
  if (word === undefined) {
    throw new BridgeError("invalid_input", `${item} asks for consent: begin with "yes" or "no".`);
  }
  const granted = /^y/i.test(word);
  updateCode(board, {
    consents: consents.map((each) => (each === consent ? { ...each, granted } : each)),
  });
  if (consent.kind === "failing_base" && !granted) board.setStatus("cancelled");
}
