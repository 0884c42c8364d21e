import { describe, expect, test } from "vitest";
import { askToRevise, FIRST_CLAIM } from "../../support/report-script";
import { reviewRig } from "../modes/review/review-run";
import { except, only, prose } from "../fake-agents";
import { heldIn, Latch, type Rig, startRun } from "../rig";

const failing = (run: any) => run.gate.filter((check) => !check.passed).map(({ name }) => name);

async function item(rig: Rig, id: string) {
  return (await rig.call("get")).ledger.find((each) => each.id === id);
}

describe("the user's comment", () => {
  test("voids the review, is answered, and is before both reviewers of the new candidate", async () => {
    const { rig, latch } = await heldIn("peer review 1");
    const comment = await rig.call("comment", { text: "Say when.", anchor: { line: 5 } });
    expect(comment).toMatchObject({
      id: "C1",
      anchor: { version: 1, line: 5, quote: FIRST_CLAIM },
    });
    latch.open();

    const run = await rig.rest();
    expect(run.status).toBe("completed");
    expect(rig.agents.turn("initiator revise 1").prompt).toMatch(
      /Say when[^]*Answer the user on C1/,
    );
    const voided = rig.agents.turn("peer review 1").candidateId;
    expect(run.verdicts.filter(({ candidateId }) => candidateId.startsWith(voided))).toEqual([]);
    for (const seat of ["initiator", "peer"]) {
      const { prompt } = rig.agents.turn(`${seat} review 2`);
      expect(prompt).toMatch(/## Candidate[^]*Say when[^]*As you ask/);
    }
    await rig.expectVerified();
  });

  test("blocks the gate for as long as nobody answers, or until the user withdraws it", async () => {
    const { rig } = await heldIn("peer review 1", {
      "initiator revise": async ({ call }) => prose(await call("draft_submit", {})),
    });
    await rig.call("comment", { text: "Say when.", anchor: { line: 5 } });
    const run = await rig.rest();
    expect([run.status, failing(run)]).toEqual(["degraded", ["comments", "approvals"]]);

    await rig.call("decide", { item: "C1", text: "Never mind." });
    await rig.call("continue");
    expect((await rig.rest()).status).toBe("completed");
  });

  test("that comes before there is a draft is answered in the exchange", async () => {
    const { rig, latch } = await heldIn("initiator scope 1");
    await rig.call("comment", { text: "Mind the night." });
    latch.open();
    expect(await rig.rest()).toMatchObject({ status: "completed", spent: { turns: 9 } });
    expect(rig.agents.turn("initiator exchange 1").commentsToAnswer).toEqual(["C1"]);
  });

  test("is stored once if it is sent twice, and refused where it cannot be placed", async () => {
    const { rig, latch } = await heldIn("peer review 1", {
      "initiator revise 1": () => hold.wait(),
    });
    const hold = new Latch();
    const request = { text: "Say when.", anchor: { line: 5 } };
    expect(await rig.call("comment", request)).toEqual(await rig.call("comment", request));

    const file = { path: "a.js", commit: "0".repeat(40) };
    const refusals: [object, string][] = [
      [{ anchor: { line: 99 } }, "no line 99"],
      [{ anchor: { line: 1, version: 7 } }, "Version 7"],
      [{ anchor: { line: 1, file } }, "no code"],
      [{ replyTo: "F9" }, "no item"],
      [{ replyTo: "C1", anchor: { line: 1 } }, "not both"],
    ];
    for (const [params, message] of refusals) {
      await expect(rig.call("comment", { text: "Hm.", ...params })).rejects.toThrow(message);
    }
    latch.open();
    hold.open();
    expect((await rig.rest()).ledger).toHaveLength(1);
    await expect(rig.call("comment", { text: "Late." })).rejects.toThrow("can no longer change");
  });
});

describe("the user's reply", () => {
  const revise = only(askToRevise);

  test("to a finding voids the review, and is answered by whoever raised it", async () => {
    const { rig } = await heldIn("peer review 2", { "peer review 1": revise });
    await rig.call("comment", { replyTo: "f1", text: "Does that matter?" });
    expect((await rig.rest()).status).toBe("completed");

    expect((await item(rig, "F1")).responses.map(({ by }) => by)).toEqual(["user", "peer"]);
    const [voided, next] = [2, 3].map((n) => rig.agents.turn(`peer review ${n}`).candidateId);
    expect(next).not.toBe(voided);
    expect(rig.agents.turn("initiator revise 3").prompt).toContain("As you ask");
  });

  test("is not answered by a response that was written without it", async () => {
    const answers: string[] = [];
    const { rig, latch } = await heldIn(
      "initiator revise 1",
      { "peer review 1": revise },
      async ({ call }) => {
        answers.push(await call("item_respond", { id: "F1", text: "Fixed." }));
        answers.push(String(failing(await rig.call("get"))));
        answers.push(await call("item_respond", { id: "F1", text: "Fixed, and yes." }));
      },
    );
    await rig.call("comment", { replyTo: "F1", text: "Does that matter?" });
    latch.open();
    expect((await rig.rest()).status).toBe("completed");
    expect(answers).toEqual([
      expect.stringMatching(/^Not recorded[^]*Does that matter/),
      expect.stringContaining("comments"),
      "Response to F1 recorded.",
    ]);
  });

  test.each(["disagreement", "task", "uncertainty", "comment"])(
    "to a %s is answered however many responses there are, and cannot be closed over",
    async (kind) => {
      const answers: string[] = [];
      const { rig, latch } = await heldIn(
        "initiator revise 1",
        { "peer review 1": revise },
        async ({ call }) => {
          const id = /as (\w+)/.exec(
            await call("item_raise", { kind, text: "Hm.", quote: "blue" }),
          )![1];
          for (const text of ["One.", "Two.", "Three."]) await call("item_respond", { id, text });
          for (const text of ["Why?", "But why?"]) {
            await rig.call("comment", { replyTo: id, text });
            answers.push(await call("item_close", { id, resolution: "Enough." }));
            await call("item_respond", { id, text: "Because." });
            answers.push(await call("item_respond", { id, text: "Because." }));
          }
          await call("item_close", { id, resolution: "Enough." });
        },
      );
      latch.open();
      const run = await rig.rest();
      expect(run.status).toBe("completed");
      const round = [
        expect.stringContaining("awaits an answer"),
        expect.stringMatching(/^Response/),
      ];
      expect(answers).toEqual([...round, ...round]);
      expect(run.ledger.at(-1).responses).toHaveLength(7);
    },
  );

  test("does not stand in for the position that the other seat owes", async () => {
    const { rig } = await heldIn("initiator exchange 1", {
      "peer exchange 1": ({ call }) =>
        call("item_raise", { kind: "disagreement", text: "Not blue." }),
    });
    await rig.call("comment", { replyTo: "D1", text: "Why not?" });
    const todos = (await rig.call("get")).gate.flatMap((check) => check.todos);
    expect(todos).toContainEqual({
      seat: "initiator",
      text: expect.stringMatching(/^Give your position/),
    });
    expect(todos).toContainEqual({
      seat: "peer",
      text: expect.stringMatching(/^Answer the user on D1/),
    });
  });

  test("to a problem in a review is not answered by judging it, and its code can be read", async () => {
    let judged = "";
    const { rig, review } = await reviewRig(
      except({
        "peer exchange 1": async ({ call }) => {
          await rig.call("comment", { replyTo: "A1", text: "Is that not intended?" });
          judged = await call("finding_judge", { id: "A1", stance: "agree", reason: "It is." });
        },
      }),
    );
    await review();
    const run = await rig.rest();
    expect([run.status, judged]).toEqual([
      "completed",
      expect.stringContaining("awaits an answer"),
    ]);
    expect(run.ledger[0].responses.map(({ by }) => by)).toEqual(["user", "initiator", "peer"]);

    const { toCommit: commit, files } = await rig.callCoding("changes");
    const { base64 } = await rig.callCoding("file", { commit, path: files[0].path });
    expect(atob(base64)).toContain("a - b");
  });

  test("to a settled item becomes a comment, and to an open question is refused", async () => {
    const rig = await startRun(
      except({
        "initiator scope 1": ({ call }) => call("ask_user", { question: "Which planet?" }),
      }),
    );
    await rig.rest();
    await expect(rig.call("comment", { replyTo: "Q1", text: "Mars." })).rejects.toThrow("decide");
    await rig.call("pause");
    await rig.call("decide", { item: "Q1", text: "Mars." });
    const comment = await rig.call("comment", { replyTo: "Q1", text: "Or Venus." });
    expect(comment).toMatchObject({ id: "C1", text: "About Q1: Or Venus." });
    expect((await item(rig, "Q1")).status).toBe("closed");
  });
});
