import { describe, expect, test } from "vitest";
import { askToRevise, playCleanReport } from "../../support/report-script";
import { except, failed, only, prose, type Turn } from "../fake-agents";
import { heldIn, startRun } from "../rig";

describe("a turn that runs again", () => {
  test("is told that it was cut off, so that it does not say it all twice", async () => {
    const { rig } = await heldIn("peer exchange 1");
    await rig.restart();
    await rig.rest();

    const told = rig.agents.turns.filter(({ prompt }) => /was cut off.*is kept/.test(prompt));
    expect(told.map(({ name }) => name)).toEqual(["peer exchange 2"]);
  });

  test("in a review is told that its verdict was not kept", async () => {
    const rig = await startRun(
      except({ "peer review 1": (turn) => playCleanReport(turn).then(() => failed("crashed")) }),
    );
    await rig.rest();

    const { prompt } = rig.agents.turn("peer review 2");
    expect(prompt).toContain("No verdict of that turn counts");
    expect(prompt).not.toContain("is kept");
  });
});

test("once each has challenged, the exchange asks them to settle, not to start again", async () => {
  const rig = await startRun(
    except({
      "initiator exchange 1": ({ call }) => call("peer_send", { kind: "challenge", text: "Why?" }),
      "peer exchange 2": only(({ call, messagesToAnswer: [id] }) =>
        call("peer_send", { kind: "reply", reply_to: id, text: "Because." }),
      ),
    }),
  );
  expect(await rig.rest()).toMatchObject({ status: "completed", spent: { turns: 10 } });

  expect(rig.agents.turn("initiator exchange 1").prompt).toContain("Send a challenge");
  expect(rig.agents.turn("peer exchange 2").prompt).not.toContain("Send a challenge");
  expect(rig.agents.turn("peer exchange 2").prompt).toContain("Bring the exchange to an end");
});

describe("the goal", () => {
  const longGoal = `${"What colour is the sky? ".repeat(100)}Answer in French.`;
  const givenWhole = (turns: Turn[], goal: string) =>
    turns.filter(({ prompt }) => prompt.includes(goal)).map(({ name }) => name);

  test("is in every prompt if it is short", async () => {
    const rig = await startRun(undefined, { goal: "Why is it blue?" });
    await rig.rest();
    expect(givenWhole(rig.agents.turns, "Why is it blue?")).toHaveLength(9);
  });

  test("if long, is sent whole only at first, for the draft, for a review and on request", async () => {
    let status = "";
    const readStatus = async ({ call }: Turn) =>
      void (status = await call("collaboration_status", {}));
    const rig = await startRun(except({ "peer exchange 1": readStatus }), { goal: longGoal });
    await rig.rest();

    expect(givenWhole(rig.agents.turns, longGoal)).toEqual([
      ...["initiator scope 1", "peer scope 1", "initiator draft 1"],
      ...["initiator review 1", "peer review 1"],
    ]);
    expect(rig.agents.turn("peer exchange 1").prompt).toContain(longGoal.slice(0, 500));
    expect(status).toContain(longGoal);
  });

  test("if long, is sent whole again after a failed first turn, and to a fresh session", async () => {
    const players = {
      "peer scope 1": () => failed("crashed"),
      "peer exchange 1": () => failed("session_lost"),
    };
    const rig = await startRun(except(players), { goal: longGoal });
    await rig.rest();
    expect(givenWhole(rig.agents.turns, longGoal)).toEqual(
      expect.arrayContaining(["peer scope 2", "peer exchange 2"]),
    );
  });
});

test("a tool's description names the phases in which it works", async () => {
  const rig = await startRun();
  await rig.rest();

  const { tools } = rig.agents.turn("peer scope 1").order.session;
  const descriptionOf = (name: string) => tools.find((tool) => tool.name === name).description;
  expect(descriptionOf("item_raise")).toMatch(/Phases: exchange, draft, revise\.$/);
  expect(descriptionOf("draft_read")).not.toContain("Phases");
});

test("a challenger that only answers a question is not told to fix its own findings", async () => {
  let answer = "";
  const rig = await startRun(
    except({
      "peer review 1": only(askToRevise),
      "initiator revise 1": async ({ call }) => {
        await call("peer_send", { kind: "question", text: "What do you mean by when?" });
        return prose(await call("draft_submit", {}));
      },
      "peer revise 1": only(async ({ call, messagesToAnswer: [id] }) => {
        await call("peer_send", { kind: "reply", reply_to: id, text: "The time of day." });
        answer = await call("draft_submit", {});
      }),
    }),
  );
  expect((await rig.rest()).status).toBe("completed");
  expect(answer).toBe("Submitted. End your turn.");
});

test("an optional argument that is sent blank counts as left out", async () => {
  const answers: string[] = [];
  const rig = await startRun(
    except({
      "peer exchange 1": async ({ call }) => {
        answers.push(await call("peer_send", { kind: "note", text: "Hi", reply_to: "" }));
        answers.push(await call("item_raise", { kind: "uncertainty", text: "Blue", quote: "" }));
      },
      "peer review 1": async ({ call, candidateId }) => {
        const findings = [{ text: "Terse.", blocking: false, quote: "", file: "" }];
        const verdict = { candidate_id: candidateId, verdict: "approve", summary: "Ok", findings };
        answers.push(await call("review_submit", verdict));
      },
      "initiator draft 1": ({ call }) => {
        const content = "## Answer\n\nBlue [E1], at https://example.test/sky.\n";
        return call("draft_write", { base_version: 0, content, reason: "First" });
      },
    }),
  );
  await rig.rest();
  expect(answers).toEqual(["Sent as M3.", "Recorded as U1.", expect.stringMatching(/received/)]);
});
