import type { CallTool, Play, Script } from "./reading";

const NOTES = "incident-notes.md";
const RECOVERY = "Of 1,000 failed uploads, 940 succeeded when they were sent again.";
const OVERLOAD = "clients that retried at once tripled the load on the server.";
const DUPLICATES = "Twelve uploads were stored twice";
const UNCERTAINTY = "The notes cover one incident, so other outages may behave differently.";
const LAST_STEP = "2. Wait longer before each attempt, by a random amount.";
const MISSING_STEP = "Send the same idempotency key with every attempt";

const agreeOnScope: Play = async ({ isInitiator }, call) => {
  if (!isInitiator) {
    await call("scope_accept", {});
    return "The scope fits the goal.";
  }
  await call("scope_set", {
    questions: ["Do retries help?", "How can they do harm, and what prevents that?"],
    sections: ["Recommendation", "Reasons", "Open questions"],
    criteria: ["Every number comes from the incident notes.", "Every known harm has a remedy."],
  });
  return "I proposed a scope.";
};

const analyse: Play = async ({ isInitiator }, call) => {
  await call("source_read", { name: NOTES });
  const add = (claim: string, quote: string) =>
    call("evidence_add", { claim, source: NOTES, quote });
  if (isInitiator) {
    await add("Most failed uploads succeed on a second attempt.", RECOVERY);
    await call("analysis_submit", { text: "Retry at once: 94% of failures pass the second time." });
  } else {
    await add("Immediate retries made the outage worse.", OVERLOAD);
    await add("A retry can store an upload twice.", DUPLICATES);
    await call("analysis_submit", { text: "Retries help, but they add load and make duplicates." });
  }
  return "My analysis is in.";
};

const exchange: Play = async ({ isInitiator, evidenceToCheck, messagesToAnswer }, call) => {
  for (const id of evidenceToCheck) {
    await call("evidence_check", { id, result: "supported", note: "The notes say exactly this." });
  }
  for (const id of messagesToAnswer) {
    const text = "You are right, I missed the load. I will recommend a growing, random delay.";
    await call("peer_send", { kind: "reply", reply_to: id, text });
  }
  if (isInitiator) return "I conceded the point.";

  const text = "You say to retry at once, but that is what tripled the load. Why not back off?";
  await call("peer_send", { kind: "challenge", text });
  await call("item_raise", { kind: "uncertainty", text: UNCERTAINTY });
  return "I challenged the immediate retry.";
};

/** Evidence is added in parallel, so its ids are looked up and not assumed. */
async function firstDraft(call: CallTool): Promise<string> {
  const record = (await call("collaboration_status", {})).split("\n\n");
  const idOf = (quote: string) =>
    /^Evidence (E\d+)/m.exec(record.find((entry) => entry.includes(quote)) ?? "")?.[1] ?? "";
  const ids = [RECOVERY, OVERLOAD, DUPLICATES].map((quote) => `[${idOf(quote)}]`);
  const [recovery = "", overload = "", duplicates = ""] = ids;
  return `# Retrying failed uploads

_A scripted demo on made-up data. No model wrote this._

## Recommendation

1. Retry a failed upload up to three times.
${LAST_STEP}

## Reasons

- 940 of 1,000 failed uploads succeeded when sent again ${recovery}.
- Immediate retries tripled the server's load ${overload}.
- Twelve retried uploads were stored twice ${duplicates}.

## Open questions

${UNCERTAINTY}

## Sources

- ${ids.join(" ")} ${NOTES}
`;
}

const write: Play = async ({ draftVersion, findingsToAddress }, call) => {
  if (draftVersion === 0) {
    const content = await firstDraft(call);
    await call("draft_write", { base_version: 0, content, reason: "First draft" });
  } else if (findingsToAddress.length > 0 && draftVersion === 1) {
    const newText = `${LAST_STEP}\n3. ${MISSING_STEP}, so that none is stored twice.`;
    await call("draft_patch", {
      base_version: draftVersion,
      edits: [{ old_text: LAST_STEP, new_text: newText }],
      reason: "Prevent duplicate uploads",
    });
  }
  await call("draft_submit", {});
  return "The draft is ready for review.";
};

const review: Play = async ({ isInitiator, candidateId, ownFindings }, call) => {
  const draft = await call("draft_read", {});
  if (isInitiator || draft.includes(MISSING_STEP)) {
    await call("review_submit", {
      candidate_id: candidateId,
      verdict: "approve",
      summary: "It answers both questions, and its numbers match the notes.",
      close_findings: ownFindings.map((id) => ({ id, resolution: "Step 3 prevents duplicates." })),
    });
    return "I approved it.";
  }
  const text = "The draft names duplicate uploads but recommends nothing against them.";
  await call("review_submit", {
    candidate_id: candidateId,
    verdict: "revise",
    summary: "One known harm has no remedy.",
    findings: [{ text, blocking: true, quote: "Twelve retried uploads were stored twice" }],
  });
  return "I asked for a revision.";
};

export const reportScript: Script = {
  scope: agreeOnScope,
  analysis: analyse,
  exchange,
  draft: write,
  revise: write,
  review,
};
