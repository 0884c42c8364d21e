import { idsAfter, readPrompt } from "../../../daemon/workers/demo/reading";
import { askToRevise, EVIDENCE, playCleanReport } from "../../support/report-script";
import type { HeardTurn } from "../worker";
import type { World } from "../world";

/** A model in a report's seat. Without faults it plays by the book. */
export async function playSeat(world: World, turn: HeardTurn): Promise<string> {
  const { phase, draftVersion, findingsToAddress } = readPrompt(turn.prompt);
  if (world.fault("seat only talks", 0.06)) return "I approve. Both of us have approved.";
  await misbehave(world, turn);
  if (phase === "review") return review(world, turn);

  const isDrafting = phase === "draft" || phase === "revise";
  if (isDrafting && (draftVersion > 0 || findingsToAddress.length > 0)) {
    await reword(world, turn, draftVersion);
  }
  if (phase === "analysis") await turn.call("analysis_submit", { text: world.token("analysis") });
  return playCleanReport({
    prompt: turn.prompt,
    call: async (name, args) => {
      if (name === "analysis_submit" || name === "draft_patch") return "";
      if (world.fault("seat repeats a call", 0.04)) await turn.call(name, args);
      if (world.fault("seat skips a call", 0.03)) return "";
      const answer = await turn.call(name, args);
      // It skipped this during the analysis.
      if (answer.includes("[E1], which does not exist")) await turn.call("evidence_add", EVIDENCE);
      if (name === "draft_submit" && world.fault("seat edits after its verdict", 0.1)) {
        await reword(world, turn);
      }
      return answer;
    },
  });
}

/** By default, it edits the latest version. */
async function reword(world: World, { call }: HeardTurn, baseVersion?: number): Promise<void> {
  const draft = await call("draft_read", {});
  const [, latest, claim] = /^Version (\d+)[^]*?^(.*\[E1\]\.)$/m.exec(draft) ?? [];
  if (!claim) return;
  const edits = [{ old_text: claim, new_text: `The sky is blue, ${world.token("draft")} [E1].` }];
  const base_version = baseVersion ?? Number(latest);
  await call("draft_patch", { base_version, edits, reason: "Reworded" });
}

async function misbehave(world: World, turn: HeardTurn): Promise<void> {
  const { call } = turn;
  const { random } = world;
  if (world.fault("seat asks the user", 0.03)) await call("ask_user", { question: "Which sky?" });
  if (world.fault("seat disagrees", 0.03)) {
    await call("item_raise", { kind: "disagreement", text: world.token("dispute") });
  }
  if (world.fault("seat writes to its peer", 0.1)) {
    await call("peer_send", { kind: random.pick(["note", "question"]), text: world.token("note") });
  }
  if (world.fault("seat closes any item", 0.08)) {
    await call("item_close", { id: random.pick(["F1", "D1", "Q1"]), resolution: "Closed." });
  }
  if (world.fault("seat edits at any time", 0.08)) {
    await reword(world, turn, random.below(3));
  }
  if (world.fault("seat calls a user's control", 0.02)) await call("decide", { item: "F1" });
}

async function review(world: World, turn: HeardTurn): Promise<string> {
  const { candidateId, ownFindings } = readPrompt(turn.prompt);
  const submit = (changes = {}) =>
    turn.call("review_submit", {
      candidate_id: candidateId,
      verdict: "approve",
      summary: world.token("verdict"),
      close_findings: ownFindings.map((id) => ({ id, resolution: "Fixed." })),
      ...changes,
    });

  for (const id of idsAfter(turn.prompt, /^- Check (E\d+),/gm)) {
    await turn.call("evidence_check", { id, result: "supported", note: "The page says so." });
  }
  if (world.fault("reviewer edits", 0.2)) await reword(world, turn);
  if (world.fault("reviewer objects", 0.2)) await askToRevise(turn, world.token("finding"));
  else if (world.fault("reviewer gives up", 0.05)) await submit({ verdict: "could_not_review" });
  else if (world.fault("reviewer names another id", 0.1)) await submit({ candidate_id: "0ld" });
  else await submit();

  if (world.fault("reviewer thinks again", 0.2)) {
    await world.pause(world.random.below(2000));
    // Without a finding it is refused, but it is no approval.
    await (world.random.chance(0.5) ? askToRevise(turn) : submit({ verdict: "revise" }));
  }
  if (world.fault("seat edits after its verdict", 0.1)) await reword(world, turn);
  if (world.fault("reviewer approves too late", 0.1)) void world.pause(1000).then(() => submit());
  return "Done.";
}
