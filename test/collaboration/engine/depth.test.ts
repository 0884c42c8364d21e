import { describe, expect, test } from "vitest";
import {
  APPROVAL,
  approve,
  askToRevise,
  EVIDENCE,
  FIRST_CLAIM,
  playCleanReport,
  playReport,
  reportText,
  REVISED_CLAIM,
} from "../../support/report-script";
import { except, failed, only, prose } from "../fake-agents";
import { Latch, openRig, type Rig, startRun } from "../rig";

const QUICK = { depth: "quick" };
const STANDARD = { depth: "standard" };
const REWORDING = {
  base_version: 1,
  reason: "Say when",
  edits: [{ old_text: FIRST_CLAIM, new_text: REVISED_CLAIM }],
};

const toolsIn = (rig: Rig, turn: string) =>
  rig.agents.turn(turn).order.session.tools.map(({ name }) => name);

async function expectApproved(rig: Rig, text: string) {
  expect((await rig.rest()).status).toBe("completed");
  expect(rig.read("final.md")).toBe(text);
  await rig.expectVerified();
  const { verdicts, candidateId } = rig.receipt();
  expect(verdicts.map((verdict) => verdict.candidateId)).toEqual([candidateId, candidateId]);
}

describe("a clean run", () => {
  test("takes two turns when it is quick", async () => {
    const rig = await startRun(undefined, QUICK);
    await expectApproved(rig, reportText());
    expect(rig.agents.turnNames()).toEqual(["initiator draft 1", "peer review 1"]);
    expect(await rig.call("get")).toMatchObject({
      evidence: [{ check: { by: "peer", result: "supported" } }],
      challenge: "The second agent, two, asked for no change in its review.",
    });
  });

  test("takes four at the standard depth, and is held to the challenger's criteria", async () => {
    const rig = await startRun(
      except({
        "initiator analysis 1": () => prose("Thinking."),
        "peer analysis": only(({ call }) =>
          call("analysis_submit", { text: "It is dark.", criteria: ["It says when."] }),
        ),
      }),
      STANDARD,
    );
    await expectApproved(rig, reportText());

    expect(rig.agents.turnNames().slice(2)).toEqual([
      "initiator analysis 2",
      "initiator draft 1",
      "peer review 1",
    ]);
    expect(rig.agents.turn("initiator analysis 2").prompt).not.toMatch(/It says when|It is dark/);
    expect(rig.agents.turn("initiator draft 1").prompt).toMatch(
      /It says when[^]*It is dark[^]*blind spot/,
    );
    expect(rig.agents.turn("peer review 1").prompt).toContain('- "It says when."');
  });

  test("offers each seat only the tools that it uses", async () => {
    const rig = await startRun(undefined, QUICK);
    await rig.rest();
    const both = ["ask_user", "collaboration_status", "draft_patch", "draft_read"];
    const rest = ["evidence_add", "evidence_check", "item_respond"];
    expect(toolsIn(rig, "initiator draft 1").sort()).toEqual([...both, "draft_submit", ...rest]);
    expect(toolsIn(rig, "peer review 1").sort()).toEqual([...both, ...rest, "review_submit"]);
  });
});

test("research is thorough by default, and its follow-up quick", async () => {
  const rig = await startRun(undefined, { depth: undefined });
  expect(await rig.rest()).toMatchObject({ depth: "thorough", spent: { turns: 9 } });
  const from = rig.id;
  await rig.start({ depth: undefined, from });
  expect(await rig.rest()).toMatchObject({ depth: "quick", spent: { turns: 2 } });
  await rig.start({ ...STANDARD, from });
  expect(await rig.rest()).toMatchObject({ status: "completed", spent: { turns: 4 } });
  expect((await rig.messages()).filter(({ kind }) => kind === "analysis")).toHaveLength(4);
});

describe("the challenger", () => {
  test("sends the work back with a finding, and the result says what it caught", async () => {
    const rig = await openRig();
    rig.agents.byTheBook = playReport;
    await rig.start(QUICK);
    await expectApproved(rig, reportText(REVISED_CLAIM));
    expect(rig.agents.turnNames().slice(2)).toEqual(["initiator revise 1", "peer review 2"]);
    expect((await rig.call("summary")).challenge).toBe(
      'The second agent, two, raised 1 objection. Settled: F1 "It does not say when." (Fixed.).',
    );
  });

  test("may edit, which costs the author one more turn, with the change before it", async () => {
    const rig = await startRun(
      except({ "peer review": ({ call }) => call("draft_patch", REWORDING) }),
      QUICK,
    );
    await expectApproved(rig, reportText(REVISED_CLAIM));
    expect(rig.agents.turnNames().slice(2)).toEqual(["initiator revise 1"]);
    expect(rig.agents.turn("initiator revise 1").prompt).toContain(`-${FIRST_CLAIM}\n+On a clear`);
    expect((await rig.call("summary")).challenge).toContain("edited the text");
  });

  test("reviews again if the author does not take its edit as it is", async () => {
    const text = reportText("The sky is often blue [E1].");
    const rig = await startRun(
      except({
        "peer review 1": ({ call }) => call("draft_patch", REWORDING),
        "initiator revise 1": only(({ call }) =>
          call("draft_submit", { draft: text, ...APPROVAL }),
        ),
      }),
      QUICK,
    );
    await expectApproved(rig, text);
    expect(rig.agents.turn("peer review 2").prompt).toContain(text);
  });

  test("has no verdict on what it edits afterwards", async () => {
    const rig = await startRun(
      except({
        "peer review 1": only(async (turn) => {
          await playCleanReport(turn);
          await turn.call("draft_patch", REWORDING);
        }),
      }),
      QUICK,
    );
    await expectApproved(rig, reportText(REVISED_CLAIM));
    expect(rig.agents.turnNames().slice(2)).toEqual(["initiator revise 1", "peer review 2"]);
  });

  test("cannot approve before it has checked what is cited, nor once it has refuted that", async () => {
    const answers: string[] = [];
    const rig = await startRun(
      except({
        "peer review 1": only(async (turn) => {
          answers.push(await approve(turn));
          await turn.call("evidence_check", { id: "E1", result: "unsupported", note: "Not there" });
          await approve(turn);
        }),
      }),
      { ...QUICK, budget: { turns: 3 } },
    );
    expect((await rig.rest()).status).toBe("degraded");
    expect(answers).toEqual([expect.stringMatching(/^Not yet[^]*Check E1/)]);
    expect(rig.agents.turn("initiator revise 1").prompt).toContain("checked as unsupported");
  });
});

describe("the author's verdict", () => {
  test.each([
    ["an edit follows it", only(({ call }) => call("draft_patch", REWORDING))],
    ["its turn fails", () => failed("model_error")],
    ["a second one is refused", only(({ call }) => call("draft_submit", {}))],
  ])("is void if %s", async (_case, afterwards) => {
    const rig = await startRun(
      except({ "initiator draft 1": (turn) => playCleanReport(turn).then(() => afterwards(turn)) }),
      QUICK,
    );
    expect((await rig.rest()).status).toBe("completed");
    expect(rig.agents.turnNames()).toEqual([
      "initiator draft 1",
      "initiator draft 2",
      "peer review 1",
    ]);
  });

  test.each(["initiator draft 1", "peer review 1"])(
    "is given anew if the user speaks during %s",
    async (name) => {
      const latch = new Latch();
      const rig = await startRun(except({ [name]: () => latch.wait() }), QUICK);
      await latch.reached;
      await rig.call("say", { text: "Mind the night." });
      latch.open();
      await expectApproved(rig, reportText());

      const [author, challenger] = rig.agents.turns.slice(-2);
      expect([author.seat, challenger.seat]).toEqual(["initiator", "peer"]);
      for (const { prompt } of [author, challenger]) expect(prompt).toContain("Mind the night.");
    },
  );

  test("is not taken on work that lacks something or was turned down, and its text is kept", async () => {
    const answers: string[] = [];
    const rig = await startRun(
      except({
        "initiator draft 1": only(async ({ call }) => {
          answers.push(await call("draft_submit", { draft: reportText(), ...APPROVAL }));
          await call("evidence_add", EVIDENCE);
          await call("draft_submit", APPROVAL);
        }),
        "peer review 1": only(askToRevise),
        "initiator revise 1": async ({ call }) => {
          answers.push(await call("draft_submit", APPROVAL));
        },
      }),
      QUICK,
    );
    await expectApproved(rig, reportText(REVISED_CLAIM));
    expect(answers).toEqual([
      expect.stringMatching(/^Saved as version 1. NOT submitted[^]*does not exist/),
      expect.stringMatching(/^NOT submitted[^]*Nothing has changed/),
    ]);
  });
});

test("an id in a sealed analysis tells nothing of the peer's, and a guessed one is refused", async () => {
  const answers: string[] = [];
  const rig = await startRun(
    except({
      "peer analysis 1": () => prose("Thinking."),
      "peer analysis 2": async ({ call }) => {
        answers.push(await call("evidence_add", EVIDENCE));
        answers.push(await call("analysis_submit", { text: "It is blue [E1]." }));
      },
    }),
    STANDARD,
  );
  expect((await rig.rest()).status).toBe("completed");
  expect(answers).toEqual([
    expect.stringMatching(/^Recorded as E101\./),
    expect.stringMatching(/cites \[E1\], which is not yours.*\(E101\)/),
  ]);
  // Nothing cites it, so nobody had to check it.
  expect((await rig.call("get")).evidence.find(({ id }) => id === "E101").check).toBeNull();
});
