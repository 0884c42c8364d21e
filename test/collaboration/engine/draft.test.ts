import { createHash } from "node:crypto";
import { applyPatch } from "diff";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyEdits } from "../../../daemon/collaboration/engine/draft/patch";
import { diffBetween } from "../../../daemon/collaboration/engine/draft/differences";
import { FIRST_CLAIM, reportText } from "../../support/report-script";
import { except, only } from "../fake-agents";
import { heldIn, startRun } from "../rig";

/** A run held in its first drafting turn, with version 1 written. */
async function drafting() {
  const { rig, latch, call } = await heldIn("initiator draft 1");
  await call("draft_write", { base_version: 0, content: reportText(), reason: "First" });
  const patch = (base_version: number, ...pairs: [string, string][]) =>
    call("draft_patch", {
      base_version,
      reason: "Edit",
      edits: pairs.map(([old_text, new_text]) => ({ old_text, new_text })),
    });
  return { rig, call, patch, latch };
}

describe("the draft", () => {
  test("keeps each version's base, author, reason, diff, hash and time", async () => {
    const { rig, patch } = await drafting();
    await patch(1, ["blue", "$& azure"]);
    const second = await rig.call("draft");

    expect(second).toMatchObject({
      version: 2,
      baseVersion: 1,
      author: "initiator",
      reason: "Edit",
      content: reportText("The sky is $& azure [E1]."),
      sha256: createHash("sha256").update(second.content).digest("hex"),
      createdAt: rig.clock.now(),
    });
    expect(applyPatch(reportText(), second.diff)).toBe(second.content);
  });

  test("limits the versions of a turn, and not those of the run", async () => {
    const answers: string[] = [];
    const rig = await startRun(
      except({
        "initiator draft 1": only(async ({ call }) => {
          for (let version = 0; version <= 100; version += 1) {
            const content = `Try ${version}`;
            answers.push(
              await call("draft_write", { base_version: version, content, reason: "A" }),
            );
          }
        }),
        "initiator draft 2": only(async ({ call }) => {
          await call("draft_write", { base_version: 100, content: reportText(), reason: "B" });
          await call("draft_submit", {});
        }),
      }),
    );
    expect(await rig.rest()).toMatchObject({ status: "completed", draftVersion: 101 });
    expect(answers.at(-1)).toMatch(/too many versions/);
  });

  test("is not changed by a stale, unmatched, ambiguous or repeated edit", async () => {
    const { rig, call, patch } = await drafting();
    const stale = await call("draft_write", { base_version: 0, content: "Other", reason: "Stale" });
    expect(stale).toContain("at version 1, not 0");
    expect(stale).toContain(reportText());
    expect(await patch(1, ["blue", "red"], ["absent", ""])).toMatch(/Edit 2: old_text is not in/);
    expect(await patch(1, ["[E1]", ""])).toMatch(/more than once/);
    expect(await patch(1, ["blue", "blue"])).toMatch(/changes nothing/);
    expect(
      await call("draft_write", { base_version: 0, content: reportText(), reason: "First" }),
    ).toMatch(/Already done.*version 1/);
    expect((await rig.call("draft")).version).toBe(1);
  });

  test("takes comments that are anchored to its words", async () => {
    const { rig, call } = await drafting();
    expect(await call("item_raise", { kind: "comment", text: "Hm", quote: "green" })).toMatch(
      /not in the draft/,
    );
    await call("item_raise", { kind: "comment", text: "Hm", quote: FIRST_CLAIM });
    expect((await rig.call("get")).ledger).toMatchObject([
      { id: "C1", anchor: { version: 1, line: 5 } },
    ]);
  });

  test("is protected by a section lease until that expires, and leases end with the turn", async () => {
    const { rig, call, patch, latch } = await drafting();
    await call("section_lease", { section: "answer", seconds: 60 });
    // Seats take turns to edit, so the lease is handed to the other one directly.
    await rig.store.write(() => rig.store.run("UPDATE leases SET seat = 'peer'"));

    expect(await patch(1, ["blue", "red"])).toMatch(/holds a lease on the section "Answer"/);
    expect(await call("section_lease", { section: "Answer" })).toMatch(/holds that section/);
    expect(await patch(1, ["# Report", "# Sky"])).toBe("Saved as version 2.");
    rig.clock.advance(61_000);
    expect(await patch(2, ["blue", "red"])).toBe("Saved as version 3.");

    await call("section_lease", { section: "Sources" });
    latch.open();
    await rig.rest();
    expect(rig.store.all("SELECT * FROM leases")).toEqual([]);
  });
});

test("a list of edits applies in order if each passage occurs once, and else names the first that does not", () => {
  const text = (minLength: number, maxLength: number) =>
    fc.string({ unit: fc.constantFrom("a", "b", "\n", "$", "😀"), minLength, maxLength });
  const edit = fc.record({ old_text: text(1, 2), new_text: text(0, 3) });
  const placesOf = (passage: string, content: string) =>
    [...Array(content.length).keys()].filter((at) => content.startsWith(passage, at));
  const outcomes = new Set<string>();

  const edits = fc.array(edit, { minLength: 2, maxLength: 3 });
  const property = fc.property(text(4, 10), edits, (content, edits) => {
    let expected = content;
    for (const [index, { old_text, new_text }] of edits.entries()) {
      const { length } = placesOf(old_text, expected);
      if (length !== 1) {
        const problem = length === 0 ? "is not in" : "occurs more than once";
        outcomes.add(problem);
        expect(() => applyEdits(content, edits)).toThrow(`Edit ${index + 1}: old_text ${problem}`);
        return;
      }
      expected = expected.split(old_text).join(new_text);
    }
    outcomes.add("applied");
    expect(applyEdits(content, edits)).toBe(expected);
  });
  fc.assert(property, { seed: 2, numRuns: 1000 });
  expect(outcomes.size).toBe(3);
});

test("an edit changes exactly its passage, and its diff leads to the same text", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "$&", "天", "😀") });
  const property = fc.property(text, text, text, (before, replacement, after) => {
    const content = `${before}MARK${after}`;
    const edited = applyEdits(content, [{ old_text: "MARK", new_text: replacement }]);
    expect(edited).toBe(before + replacement + after);
    const diff = diffBetween({ version: 1, content }, { version: 2, content: edited });
    expect(applyPatch(content, diff)).toBe(edited);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
