import { describe, expect, test } from "vitest";
import { textChecks } from "../../../daemon/collaboration/engine/writing/checks";
import { REPORT_SOURCE, reportText } from "../../support/report-script";
import { except, prose } from "../fake-agents";
import { startRun } from "../rig";

const checked = { by: "peer", result: "supported", note: "Seen." };
const evidence = (check: object | null) => [
  { id: "E1", addedBy: "initiator", source: REPORT_SOURCE, check },
];
const doubt = [{ id: "U1", kind: "uncertainty", status: "open", text: "Dusk was *not* measured." }];
const dissent = [
  { id: "D1", kind: "disagreement", status: "dissent", resolution: "I hold it is violet." },
];

function todos(content: string, changes: object = {}): string[] {
  const candidate: any = {
    scope: { sections: ["Answer"] },
    synthesizer: "initiator",
    requireEvidence: true,
    evidence: evidence(checked),
    ledger: [],
    ...changes,
  };
  const all = textChecks(candidate, content).flatMap((check) => check.todos);
  return all.map(({ seat, text }) => `${seat}: ${text}`);
}

const withHeading = (heading: string) => reportText().replace("## Answer", heading);

describe("the checks on the text", () => {
  test.each<[string, string, object?]>([
    ["a numbered heading", withHeading("### 1. **ANSWER**:")],
    ["an underlined heading", withHeading("Answer\n------")],
    ["a section made of subsections", withHeading("## Answer\n### By day")],
    ["a Chinese heading", withHeading("## 一、结论"), { scope: { sections: ["结论"] } }],
    ["a citation with a link definition", `## Answer\nBlue [E1].\n\n[E1]: ${REPORT_SOURCE}`],
    ["a lint code in backticks", reportText("Blue [E1], not `[E501]`.")],
    ["a citation that is a link", `## Answer\nBlue [E1](${REPORT_SOURCE}).`],
    ["brackets that only look like one", reportText("Blue [E1], say the [E2E tests].")],
    ["no citations, when none are required", "## Answer\nBlue.", { requireEvidence: false }],
    [
      "a wrapped uncertainty",
      reportText("Blue [E1].\n\n> Dusk was\n> not measured."),
      { ledger: doubt },
    ],
    ["stated dissent", reportText("Blue [E1]. I hold it is violet."), { ledger: dissent }],
  ])("pass %s", (_name, content, changes) => {
    expect(todos(content, changes)).toEqual([]);
  });

  test.each<[string, string, object, RegExp]>([
    ["a missing section", withHeading("## Reply"), {}, /^initiator: Add the heading "Answer"/],
    ["an empty section", reportText("<!-- later -->"), {}, /Add the heading "Answer"/],
    ["a heading inside code", withHeading("```\n## Answer\n```"), {}, /Add the heading/],
    ["no citation", "## Answer\nBlue.", {}, /Cite evidence/],
    ["a citation only in a comment", "## Answer\nBlue. <!-- [E1] -->", {}, /Cite evidence/],
    ["invented evidence", reportText("Blue [E1, E7]."), {}, /\[E7\], which does not exist/],
    ["an unnamed source", "## Answer\nBlue [E1].", {}, /Name the source of \[E1\]/],
    ["unchecked evidence", reportText(), { evidence: evidence(null) }, /^peer: Check E1/],
    [
      "evidence checked by its author",
      reportText(),
      { evidence: evidence({ ...checked, by: "initiator" }) },
      /^peer: Check E1/,
    ],
    [
      "refuted evidence",
      reportText(),
      { evidence: evidence({ ...checked, result: "unsupported" }) },
      /checked as unsupported/,
    ],
    [
      "a reworded uncertainty",
      reportText("Blue [E1]. Dusk was measured."),
      { ledger: doubt },
      /U1 word for word/,
    ],
    [
      "a hidden uncertainty",
      reportText("Blue [E1]. <!-- Dusk was not measured. -->"),
      { ledger: doubt },
      /U1/,
    ],
    ["dissent left out", reportText(), { ledger: dissent }, /dissent on D1/],
  ])("fail %s", (_name, content, changes, todo) => {
    expect(todos(content, changes)).toEqual([expect.stringMatching(todo)]);
  });

  test.each([
    "[E2](https://example.test/sea)",
    "[[E2]](https://example.test/sea)",
    "[E2, p. 3]",
    "[E1 and E2]",
    "[E1–E2]",
    "[E1-2]",
    "[^E2]",
    "【E1，E2】",
  ])("see the citation in %s", (citation) => {
    expect(todos(reportText(`Blue [E1], and wet ${citation}.`))).toEqual([
      expect.stringMatching(/\[E2\], which does not exist/),
    ]);
  });

  test("see every id within a range", () => {
    expect(todos(reportText("Blue [E1-E3].")).join()).toMatch(/\[E2\].*\[E3\]/);
  });
});

describe("a failed check", () => {
  test("goes to the seat that can mend it, before any review is spent", async () => {
    const rig = await startRun(
      except({
        "peer exchange": () => prose(""),
        "initiator exchange": async ({ call }) => {
          const selfCheck = await call("evidence_check", {
            id: "E1",
            result: "supported",
            note: "Mine",
          });
          expect(selfCheck).toMatch(/only your peer can check it/);
        },
      }),
    );
    expect(await rig.rest()).toMatchObject({ status: "completed", spent: { rounds: 1 } });
    expect(rig.agents.turn("peer draft 1").prompt).toMatch(/You owe:\n- Check E1/);
  });

  test("holds the draft until a disagreement is settled, and its dissent is in the result", async () => {
    const position = "I still hold that it is violet.";
    const rig = await startRun(
      except({
        "peer exchange 1": ({ call }) =>
          call("item_raise", { kind: "disagreement", text: "Violet" }),
        "initiator exchange 1": ({ call }) => call("item_respond", { id: "D1", text: "Blue" }),
        "peer exchange 2": ({ call }) =>
          call("item_close", { id: "D1", outcome: "dissent", resolution: position }),
        "initiator draft 2": ({ call }) =>
          call("draft_write", {
            base_version: 1,
            content: reportText(`Blue [E1]. ${position}`),
            reason: "Dissent",
          }),
      }),
    );
    expect((await rig.rest()).status).toBe("completed");
    expect(rig.read("final.md")).toContain(position);
    expect(JSON.parse(rig.read("disagreements.json"))).toMatchObject([
      { id: "D1", status: "dissent" },
    ]);
  });
});

test("evidence records which research stands behind it and behind its check", async () => {
  const rig = await startRun(
    except({
      "initiator analysis": ({ emit }) =>
        emit({ type: "research", kind: "fetch", target: "http://www.example.test/sky/#top" }),
      "peer exchange": ({ emit }) => {
        emit({ type: "research", kind: "search", target: REPORT_SOURCE });
        emit({ type: "research", kind: "fetch", target: "https://example.test/sea" });
      },
    }),
  );
  expect((await rig.rest()).evidence).toMatchObject([
    { researched: true, searched: false, check: { by: "peer", researched: false, searched: true } },
  ]);
});

test("a seat whose visit was not reported is not told that it made none", async () => {
  let told = "";
  const rig = await startRun(
    except({
      // Codex's `web.run` reports a hit that it opens by its id without the address.
      "peer exchange 1": async ({ call, emit }) => {
        emit({ type: "research", kind: "search", target: "colour of the sky" });
        told = await call("evidence_check", { id: "E1", result: "supported", note: "Seen." });
      },
    }),
  );
  await rig.rest();
  expect(told).toBe("E1 is checked as supported. Whether you opened this source is not known.");
  expect(rig.agents.turn("peer exchange 1").prompt).toContain("(not known to be opened)");
});
