import { type CallTool, idsAfter, readPrompt } from "../../daemon/workers/demo/reading";

export const REPORT_SOURCE = "https://example.test/sky";
export const FIRST_CLAIM = "The sky is blue [E1].";
export const REVISED_CLAIM = "On a clear day the sky is blue [E1].";

export function reportText(claim = FIRST_CLAIM): string {
  return `# Report\n\n## Answer\n\n${claim}\n\n## Sources\n\n- [E1] ${REPORT_SOURCE}\n`;
}

export interface SeatView {
  prompt: string;
  call: CallTool;
}

export async function answerComments({ prompt, call }: SeatView): Promise<void> {
  for (const id of readPrompt(prompt).commentsToAnswer) {
    await call("item_respond", { id, text: "As you ask." });
  }
}

export const APPROVAL = { verdict: "approve", summary: "I stand by it." };
export const EVIDENCE = { claim: "It is blue.", source: REPORT_SOURCE, quote: "the sky is blue" };

/** Ends a drafting turn as the run's depth has it, with the first text if there is none yet. */
export async function submit({ prompt, call }: SeatView, firstText?: string): Promise<string> {
  const { depth, draftVersion } = readPrompt(prompt);
  const draft = draftVersion === 0 ? firstText : undefined;
  if (depth !== "thorough") return call("draft_submit", { draft, ...APPROVAL });
  if (draft) await call("draft_write", { base_version: 0, content: draft, reason: "First draft" });
  return call("draft_submit", {});
}

/** Plays either seat of a report as a well-behaved model would, with no revision. */
export async function playCleanReport({ prompt, call }: SeatView): Promise<string> {
  const { phase, depth, isInitiator, draftVersion, ...owed } = readPrompt(prompt);
  await answerComments({ prompt, call });
  const toCheck = [...owed.evidenceToCheck, ...idsAfter(prompt, /^- Check (E\d+),/gm)];
  for (const id of toCheck) {
    await call("evidence_check", { id, result: "supported", note: "The page says so." });
  }
  for (const id of owed.messagesToAnswer) {
    await call("peer_send", { kind: "reply", reply_to: id, text: "Only by day, I agree." });
  }

  if (phase === "scope" && isInitiator) {
    const scope = { questions: ["What colour?"], sections: ["Answer"], criteria: ["Sourced"] };
    await call("scope_set", scope);
  } else if (phase === "scope") {
    await call("scope_accept", {});
  } else if (phase === "analysis") {
    if (isInitiator) await call("evidence_add", EVIDENCE);
    const text = isInitiator ? "I find it blue. [E1]" : "I find it dark.";
    await call("analysis_submit", { text });
  } else if (phase === "exchange" && !isInitiator) {
    await call("peer_send", { kind: "challenge", text: "Is it blue at night, too?" });
  } else if (phase === "draft" || phase === "revise") {
    if (draftVersion === 0 && depth === "quick") await call("evidence_add", EVIDENCE);
    if (draftVersion > 0 && owed.findingsToAddress.length > 0) {
      const edits = [{ old_text: FIRST_CLAIM, new_text: REVISED_CLAIM }];
      await call("draft_patch", { base_version: draftVersion, edits, reason: "Say when" });
    }
    await submit({ prompt, call }, reportText());
  } else if (phase === "review") {
    await approve({ prompt, call });
  }
  return "Done.";
}

export function approve({ prompt, call }: SeatView, more: object = {}) {
  const { candidateId, ownFindings } = readPrompt(prompt);
  return call("review_submit", {
    candidate_id: candidateId,
    verdict: "approve",
    summary: "It holds.",
    close_findings: ownFindings.map((id) => ({ id, resolution: "Fixed." })),
    ...more,
  });
}

export function askToRevise({ prompt, call }: SeatView, text = "It does not say when.") {
  return call("review_submit", {
    candidate_id: readPrompt(prompt).candidateId,
    verdict: "revise",
    summary: "One claim is too broad.",
    findings: [{ text, blocking: true }],
  });
}

/** The same, but the peer turns the first draft down, so there are two versions. */
export async function playReport(view: SeatView): Promise<string> {
  const { phase, isInitiator } = readPrompt(view.prompt);
  if (phase !== "review" || isInitiator || view.prompt.includes(REVISED_CLAIM)) {
    return playCleanReport(view);
  }
  await askToRevise(view);
  return "Done.";
}
