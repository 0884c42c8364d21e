import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ROUTINE_KEY_PREFIX } from "../../../daemon/protocol/routine";
import { approve, askToRevise, playCleanReport, reportText } from "../../support/report-script";
import { except, failed, only, prose, type Turn } from "../fake-agents";
import { heldIn, Latch, startRun, until } from "../rig";

function appendLine({ call, draftVersion }: Turn, line: string) {
  const edits = [{ old_text: "## Sources", new_text: `${line}\n\n## Sources` }];
  return call("draft_patch", { base_version: draftVersion, edits, reason: "More" });
}

describe("a message to a seat with no turn running", () => {
  test("is shown until a turn that was given it completes, and then no more", async () => {
    const rig = await startRun(except({ "initiator exchange 1": () => failed("crashed") }));
    await rig.rest();

    const heard = rig.agents.turns.filter(({ prompt }) => prompt.includes("Message M3: challenge"));
    expect(heard.map(({ name }) => name)).toEqual(["initiator exchange 1", "initiator exchange 2"]);
  });
});

describe("an approval does not count", () => {
  test("from a turn that was not given the candidate, or that names another", async () => {
    const answers: string[] = [];
    const refuse = async (turn: Turn) => {
      answers.push(await approve(turn, { candidate_id: "0123456789ab" }));
      return turn.phase === "review" ? prose("Approved.") : undefined;
    };
    const rig = await startRun(except({ "peer exchange": refuse, "peer review": refuse }));

    expect(await rig.rest()).toMatchObject({ status: "degraded", verdicts: [] });
    expect(answers[0]).toMatch(/cannot be used in the exchange phase/);
    expect(answers[1]).toMatch(/not the candidate under review/);
  });

  test("from a turn that failed after giving it", async () => {
    const rig = await startRun(
      except({ "peer review": (turn) => approve(turn).then(() => failed("model_error")) }),
    );
    expect(await rig.rest()).toMatchObject({ status: "degraded", verdicts: [] });
  });

  test.each([
    [{ verdict: "revise" }, /needs a blocking finding[^]*earlier verdict is withdrawn/],
    [{ verdict: "reject" }, /at verdict[^]*earlier verdict is withdrawn/],
  ])("if the reviewer then tried to take it back with %o", async (retraction, refusal) => {
    const rig = await startRun(
      except({
        "peer review": only(async (turn) => {
          await approve(turn);
          expect(await approve(turn, retraction)).toMatch(refusal);
        }),
      }),
    );
    expect((await rig.rest()).status).toBe("degraded");
  });

  test("for either seat when guidance lands in the review and the other arrives late", async () => {
    const latch = new Latch();
    const rig = await startRun(
      except({
        "peer review 1": only(async (turn) => {
          turn.ignoreInterrupts();
          await approve(turn);
          await latch.wait();
        }),
        "initiator revise 1": (turn) => appendLine(turn, "Mars differs."),
        "peer review": () => prose("As I said, approved."),
      }),
    );
    await latch.reached;
    await until(async () => (await rig.call("summary")).working.length === 1);
    await rig.call("say", { text: "Mention Mars." });
    latch.open();

    expect(await rig.rest()).toMatchObject({ status: "degraded", draftVersion: 2, verdicts: [] });
    expect(rig.agents.turn("initiator revise 1").prompt).toContain("Mention Mars.");
    expect(rig.agents.turn("initiator review 2").prompt).toContain("Mention Mars.");
    expect(existsSync(rig.path("final.md"))).toBe(false);
  });

  test("when the evidence changed under the review", async () => {
    const { rig, latch, call } = await heldIn("peer review 1");
    expect(await call("evidence_add", { claim: "c", source: "s", quote: "q" })).toMatch(
      /cannot be/,
    );
    // No tool can do this in a review, so it is done behind the coordinator's back.
    await rig.store.write(() => rig.store.run("UPDATE evidence SET claim = 'It is green.'"));
    latch.open();

    const run = await rig.rest();
    const voided = rig.agents.turn("peer review 1").order.turnId;
    expect(run.verdicts.map(({ turnId }) => turnId)).not.toContain(voided);
    expect(rig.agents.turn("peer review 2").prompt).toContain("It is green.");
  });

  test("for version 2 if it was given for version 1", async () => {
    const rig = await startRun(
      except({
        "peer review 1": only(askToRevise),
        "initiator review": (turn) => (turn.name.endsWith(" 1") ? undefined : prose("Still fine.")),
      }),
    );
    const run = await rig.rest();
    expect(run.status).toBe("degraded");
    expect(run.gate.find(({ name }) => name === "approvals").todos).toHaveLength(2);
  });
});

describe("a finding", () => {
  test("is closed only by whoever raised it, or by the user", async () => {
    const answers: string[] = [];
    const rig = await startRun(
      except({
        "peer review": async (turn) => {
          if (turn.name === "peer review 4") return;
          if (turn.name === "peer review 2")
            answers.push(await approve(turn, { close_findings: [] }));
          await askToRevise(turn);
          return prose("");
        },
        "initiator revise": async (turn) => {
          if (turn.name === "initiator revise 1") {
            answers.push(await turn.call("item_close", { id: "F1", resolution: "Done" }));
            answers.push(await turn.call("draft_submit", {}));
          }
          await turn.call("item_respond", { id: "F1", text: `Done, in ${turn.name}.` });
        },
        "initiator review 2": async (turn) => {
          answers.push(await approve(turn, { close_findings: [{ id: "F1", resolution: "Done" }] }));
        },
      }),
    );
    const stuck = await rig.rest();
    expect(stuck).toMatchObject({ status: "degraded", ledger: [{ id: "F1", status: "open" }] });
    expect(answers.sort()).toEqual([
      expect.stringMatching(/^Nothing has changed since the last review/),
      expect.stringMatching(/^Only whoever raised F1/),
      expect.stringMatching(/^You can close only your own/),
      expect.stringMatching(/^You cannot approve while your blocking findings are open \(F1\)/),
    ]);

    expect((await rig.call("decide", { item: "f1", text: "Good enough." })).status).toBe(
      "degraded",
    );
    await rig.call("continue");
    expect(await rig.rest()).toMatchObject({ status: "completed", spent: { rounds: 4 } });
    const receipt = rig.receipt();
    expect(receipt.candidate.decisions).toMatchObject([
      { by: "user", item: "F1", text: "Good enough." },
    ]);
  });
});

describe("a reviewer that is out of quota", () => {
  test("pauses the run until a known reset, also across a restart and a sleep", async () => {
    const resetsAt = Date.UTC(2026, 0, 1, 5);
    const rig = await startRun(except({ "peer review 1": () => failed("usage_limit", resetsAt) }));
    expect(await rig.rest()).toMatchObject({ status: "paused", resumeAt: resetsAt, verdicts: [] });

    await rig.restart();
    await until(() => rig.clock.pending().length === 1);
    rig.clock.advance(3_600_000);
    expect(await rig.rest()).toMatchObject({ status: "paused", spent: { turns: 9 } });

    rig.clock.wall = resetsAt;
    rig.clock.advance(30_000);
    expect(await rig.rest()).toMatchObject({
      status: "completed",
      spent: { turns: 10, rounds: 1 },
    });
  });

  test("is tried again after six hours in a routine, whatever its reset time", async () => {
    const script = except({ "peer review 1": () => failed("usage_limit", Date.UTC(2030, 0, 1)) });
    const rig = await startRun(script, { idempotencyKey: `${ROUTINE_KEY_PREFIX}1` });
    expect((await rig.rest()).status).toBe("paused");
    await until(() => rig.clock.pending().length === 1);
    rig.clock.wall += 6 * 3_600_000;
    rig.clock.advance(30_000);
    expect((await rig.rest()).status).toBe("completed");
  });

  test.each(["usage_limit", "logged_out"] as const)(
    "degrades at once on %s, and can continue",
    async (code) => {
      const rig = await startRun(except({ "peer review 1": () => failed(code) }));
      expect(await rig.rest()).toMatchObject({
        status: "degraded",
        cause: { code },
        spent: { turns: 9 },
      });

      rig.agents.loggedOut = ["two"];
      await expect(rig.call("continue")).rejects.toThrow("two is logged out");
      rig.agents.loggedOut = [];
      await rig.call("continue");
      expect((await rig.rest()).status).toBe("completed");
      expect(existsSync(rig.path("best-effort.md"))).toBe(false);
    },
  );

  test("is not taken to reject the draft when it could not review", async () => {
    const rig = await startRun(
      except({
        "peer review 1": only((turn) => approve(turn, { verdict: "could_not_review" })),
      }),
    );
    expect(await rig.rest()).toMatchObject({
      status: "completed",
      draftVersion: 1,
      spent: { rounds: 1 },
    });
  });
});

test("a reviewer gets all of a draft of 200,000 characters", async () => {
  const content = reportText(`${"天空是蓝色的😀。".repeat(25_000)} [E1]`);
  let paged = "";
  const rig = await startRun(
    except({
      "initiator draft 1": async (turn) => {
        await turn.call("draft_write", { base_version: 0, content, reason: "Long" });
        for (let offset: number | undefined = 0; offset !== undefined;) {
          const text = (await turn.call("draft_read", { offset })).replace("Version 1:\n", "");
          const more = /\n\[\d+ more characters: call draft_read with offset (\d+)\]$/.exec(text);
          paged += Buffer.from(text.slice(0, more?.index)).toString();
          offset = more ? Number(more[1]) : undefined;
        }
        return prose(await playCleanReport(turn));
      },
    }),
  );
  await rig.rest();

  expect(content.length).toBeGreaterThan(200_000);
  expect(paged === content).toBe(true);
  for (const name of ["initiator review 1", "peer review 1"]) {
    expect(rig.agents.turn(name).prompt.split(content)).toHaveLength(2);
  }
});

describe("no progress degrades the run", () => {
  test.each([
    [
      "English",
      (round: string) => `The answer never says at what time of day this holds (${round}).`,
    ],
    [
      "Chinese",
      (round: string) => `报告没有说明这个结论在一天中的什么时间成立，请补充说明${round}`,
    ],
  ])("when one finding comes back reworded, in %s", async (_language, wording) => {
    const rig = await startRun(
      except({
        "peer review": only((turn) =>
          approve(turn, {
            verdict: "revise",
            findings: [{ text: wording(turn.name.slice(-1)), blocking: true }],
          }),
        ),
        "initiator revise": (turn) => appendLine(turn, turn.name),
      }),
    );
    const run = await rig.rest();
    expect(run).toMatchObject({
      status: "degraded",
      cause: { code: "no_progress" },
      spent: { rounds: 3 },
    });
  });

  test("when the seats only acknowledge each other", async () => {
    const acknowledge = (turn: Turn) =>
      turn.call("peer_send", { kind: "question", text: `Thanks, OK? ${turn.name}` });
    const rig = await startRun(
      except({ "initiator draft": acknowledge, "peer draft": acknowledge }),
    );
    const run = await rig.rest();
    expect(run).toMatchObject({ status: "degraded", cause: { code: "no_progress" } });
    expect(run.spent.turns).toBe(10);
  });
});
