import { readdirSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { applyDelta, deltaFrom } from "../../../daemon/collaboration/engine/draft/differences";
import { citationsIn, sectionsOf } from "../../../daemon/collaboration/engine/draft/outline";
import { createParser } from "../../../daemon/collaboration/engine/draft/parser";
import { patiently } from "../../../daemon/collaboration/engine/long-text";
import { eventually } from "../../support/daemon";
import { EVIDENCE, FIRST_CLAIM, reportText } from "../../support/report-script";
import { except } from "../fake-agents";
import { heldIn, Latch, startRun } from "../rig";

const words = (count: number) => Array.from({ length: count }, (_, n) => `word${n}.`).join(" ");

test("every version reads back whole, and takes about the room of its change", async () => {
  const { rig, call } = await heldIn("initiator draft 1");
  // In one line, where a diff would hold all of it twice.
  const contents = ["", reportText(`${FIRST_CLAIM} ${words(5000)}`)];
  await call("draft_write", { base_version: 0, content: contents[1], reason: "First" });
  for (let version = 1; version < 20; version += 1) {
    const places = [` word${version}.`, ` word${4000 + version}.`];
    const edits = places.map((old_text) => ({ old_text, new_text: " 天😀" }));
    await call("draft_patch", { base_version: version, edits, reason: "Edit" });
    contents.push(places.reduce((text, old) => text.replace(old, " 天😀"), contents[version]));
  }

  for (const version of [1, 2, 19, 20]) {
    const { content, diff } = await rig.call("draft", { version });
    expect(content).toBe(contents[version]);
    expect(applyPatch(contents[version - 1], diff)).toBe(content);
  }
  const sql = "SELECT sum(length(content) + coalesce(length(delta), 0)) AS n FROM draft_versions";
  expect(rig.store.get(sql)!.n).toBeLessThan(contents[1].length + 20 * 500);
});

test("calls that are sent together on a long draft take effect in order, and once", async () => {
  const { rig, call, latch } = await heldIn("initiator draft 1");
  const content = reportText(`${FIRST_CLAIM} ${words(3000)}`);
  const patch = (base_version: number) => {
    const edits = [{ old_text: ` word${base_version}.`, new_text: "" }];
    return call("draft_patch", { base_version, edits, reason: "Edit" });
  };
  const answers = await Promise.all([
    call("draft_write", { base_version: 0, content, reason: "First" }),
    patch(1),
    patch(2),
    call("draft_submit", {}),
  ]);
  const beginnings = [
    "Saved as version 1",
    "Saved as version 2",
    "Saved as version 3",
    "Submitted",
  ];
  expect(answers).toEqual(beginnings.map((text) => expect.stringContaining(text)));

  latch.open();
  expect(await rig.rest()).toMatchObject({ status: "completed", draftVersion: 3 });
});

test("a delta gives back the very text", () => {
  const unit = fc.constantFrom("a".repeat(70), "b", "\n", "😀".repeat(33), words(30));
  const text = fc.string({ unit });
  const property = fc.property(text, text, (other, wanted) => {
    expect(applyDelta(other, deltaFrom(other, wanted))).toBe(wanted);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("the shortcut for unclosed brackets changes nothing that is rendered", () => {
  const unit = fc.constantFrom(
    "[",
    "![",
    "]",
    "(u)",
    "!",
    "a",
    "*",
    "`",
    "\\",
    "\n",
    "<b>",
    ": u\n\n",
  );
  const [ours, plain] = [createParser(), new MarkdownIt({ html: true })];
  const property = fc.property(fc.string({ unit, maxLength: 30, size: "max" }), (text) => {
    expect(ours.render(text)).toBe(plain.render(text));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a long text is read in a thread, while the event loop goes on", async () => {
  const markdown = `# Title\n\n${"![a".repeat(4000)}\n\n## Empty\n\n# Last\n\nSee [E7].`;
  const order: string[] = [];
  setImmediate(() => order.push("other work"));
  const [sections, cited] = await patiently(async () => [
    sectionsOf(markdown),
    citationsIn(markdown),
  ]);
  order.push("read");

  expect(order).toEqual(["other work", "read"]);
  expect(cited).toEqual(["E7"]);
  expect(sections).toMatchObject([
    { title: "Title", isEmpty: false },
    { title: "Empty", isEmpty: true },
    { title: "Last", isEmpty: false },
  ]);
});

test("a turn's many pieces of evidence all reach the folder while the run goes on", async () => {
  const [drafted, reviewed] = [new Latch(), new Latch()];
  const rig = await startRun(
    except({ "initiator draft 1": () => drafted.wait(), "peer review 1": () => reviewed.wait() }),
  );
  await drafted.reached;
  const { call } = rig.agents.turn("initiator draft 1");
  const { dir, evidence: before } = await rig.call("get");
  for (let n = 0; n < 35; n += 1) {
    await call("evidence_add", { ...EVIDENCE, claim: `Fact ${n}.`, quote: `Fact ${n}.` });
  }
  await call("draft_write", { base_version: 0, content: reportText(FIRST_CLAIM), reason: "First" });
  await call("draft_submit", {});
  drafted.open();

  const pieces = () => readdirSync(join(dir, "evidence")).filter((name) => /^E.*json$/.test(name));
  await eventually(() => expect(pieces()).toHaveLength(before.length + 35));
  expect((await rig.call("get")).status).toBe("running");
});
