import { expect, test } from "vitest";
import { sarifOf } from "../../../../daemon/present/sarif";
import { reviewExitCode } from "../../../../daemon/surfaces/cli/fail-on";
import { type FileMap, TestRepository, writeFiles } from "../../../support/git-repository";
import { CORRECT_ADD } from "../../../support/modes";
import { PLANTED_BUG } from "../../../support/review-script";
import { parseSarif } from "../../../support/sarif";
import { except, type Player } from "../../fake-agents";
import { reviewRig } from "./review-run";

const BUGGY_ADD = `export const add = ${PLANTED_BUG.quote};\n`;

/** `after` changes the working files, has a quick review, and adds what its author was told. */
async function reviews(player?: Player, files: FileMap = { "add.mjs": CORRECT_ADD }) {
  const { rig, repo, review } = await reviewRig(player, new TestRepository(files));
  async function after(changes: FileMap, request: object = {}) {
    writeFiles(repo.root, changes);
    const turns = rig.agents.turns.length;
    await review({ depth: "quick", ...request });
    const run = await rig.rest();
    return { ...run, exit: reviewExitCode(run, "high"), prompt: rig.agents.turns[turns]?.prompt };
  }
  return { rig, repo, after };
}

test("a later review reads only what is new, and a finding stands until it is fixed", async () => {
  const { rig, repo, after } = await reviews();
  const first = await after({ "add.mjs": BUGGY_ADD, "notes.txt": "Read once\n" });
  expect(first.exit).toBe(3);
  repo.git("switch", "-qc", "feature");
  repo.commit({});
  expect(await after({})).toMatchObject({ id: first.id, exit: 3, prompt: undefined });

  const second = await after({ "more.txt": "New\n" });
  expect(second.prompt).toContain("+New");
  expect(second.prompt).not.toContain("Read once");
  expect(second).toMatchObject({ exit: 3, findings: [{ carriedFrom: `${first.id}/A1` }] });
  await rig.expectVerified();

  await expect(after({}, { uncommitted: true })).rejects.toThrow("no finding is open");

  const fixed = await after({ "add.mjs": `// Adds.\n${CORRECT_ADD}` });
  expect(fixed).toMatchObject({ exit: 0, findings: [] });
  expect(await after({ "add.mjs": BUGGY_ADD })).toMatchObject({ exit: 3, prompt: undefined });
  expect((await after({}, { goal: "Only security" })).prompt).toContain("Read once");
});

test.each([
  ["high", "low"],
  ["low", "high"],
])("a fault that one review called %s and another %s is carried over once", async (...grades) => {
  const { rig, repo, after } = await reviews();
  const fault = { ...PLANTED_BUG, file: "tax.mjs", quote: "tax = -1", text: "It is negative." };
  const other = { ...fault, severity: "medium", text: "Any module can change it." };
  const finds = (...findings: object[]) =>
    except({
      "initiator draft": async ({ call }) => {
        for (const finding of findings) await call("finding_add", finding);
      },
    });
  repo.git("switch", "-qc", "feature");
  repo.commit({ "tax.mjs": "export let tax = -1;\n" });
  rig.agents.player = finds({ ...fault, severity: grades[0] });
  await after({});
  rig.agents.player = finds({ ...fault, severity: grades[1] }, other);
  await after({ "use.mjs": "pay(tax);\n" }, { uncommitted: true });

  rig.agents.player = () => undefined;
  expect((await after({})).findings).toMatchObject([
    { severity: "high", text: fault.text },
    { severity: "medium", text: other.text },
  ]);
});

test("findings in like words lose no fault, and stay settled once they were joined", async () => {
  const { rig, repo, after } = await reviews();
  const about = (side: string) => ({
    ...{ ...PLANTED_BUG, file: "area.mjs", quote: "width * height" },
    text: `It never checks for a negative ${side}, and so can return a negative area.`,
  });
  const drafts = (name: string, ...calls: object[]) =>
    except({
      "initiator draft": async ({ call }) => {
        for (const args of calls) await call(name, args);
      },
    });
  repo.git("switch", "-qc", "feature");
  repo.commit({ "area.mjs": "export const area = (width, height) => width * height;\n" });
  rig.agents.player = drafts("finding_add", about("width"));
  await after({});
  rig.agents.player = drafts("finding_add", about("height"));
  await after({ "use.mjs": "area(1, 2);\n" }, { uncommitted: true });

  rig.agents.player = drafts("finding_withdraw", { id: "A1", reason: "Callers check it." });
  const joined = await after({});
  expect(joined.prompt).toContain(about("width").text);
  expect(joined.prompt).toContain(about("height").text);
  expect(joined.findings).toEqual([]);
  expect((await after({})).id).toBe(joined.id);
});

test("a dismissed finding stays dismissed, in other words too, until that is taken back", async () => {
  const { rig, after } = await reviews();
  const { id } = await after({ "add.mjs": BUGGY_ADD });
  await expect(rig.call("dismiss", { finding: "P2" })).rejects.toThrow(/It lists: P1/);
  await rig.call("dismiss", { finding: "p1", reason: "It is meant." });
  expect(await after({})).toMatchObject({ id, exit: 0, findings: [{ dismissed: "It is meant." }] });
  await rig.expectVerified();

  let answer = "";
  rig.agents.player = except({
    "initiator draft": async ({ call }) => {
      answer = await call("finding_add", { ...PLANTED_BUG, text: "The sign is wrong." });
    },
  });
  const moved = await after({ "add.mjs": `// Moved down.\n${BUGGY_ADD}` }, { fresh: true });
  expect(moved).toMatchObject({ exit: 0, findings: [] });
  expect(answer).toMatch(/^Nothing was recorded.*It is meant/);

  rig.agents.player = () => undefined;
  await rig.call("dismiss", { id, finding: "P1", undo: true });
  expect(await after({})).toMatchObject({ exit: 3, findings: [{ line: 2 }] });
});

test("lockfiles and generated files are summarised and named, also in valid SARIF", async () => {
  const odd = { ...PLANTED_BUG, file: "a b#.js", quote: "own", text: "See [this](1) and {0}." };
  const { rig, after } = await reviews(
    except({ "peer review 1": ({ call }) => call("finding_add", odd) }),
    { "add.mjs": CORRECT_ADD, ".gitattributes": "api.ts linguist-generated\n" },
  );
  const run = await after({
    "add.mjs": BUGGY_ADD,
    "package-lock.json": `"${"pinned".repeat(20)}"\n`.repeat(10_000),
    "api.ts": "derived\n",
    "logo.png": Buffer.from([0, 255, 0]),
    // A change cannot excuse its own files.
    ".gitattributes": "* linguist-generated\n",
    "a b#.js": "own\n",
  });
  expect(run.prompt).toContain("+own");
  expect(run.prompt).not.toMatch(/pinned|\+derived/);
  expect(rig.read("final.md")).toMatch(
    /did not read[^]*`api.ts` \(\+1 -0\), `package-lock.json` \(\+10000 -0\)[^]*binary.*`logo.png`/,
  );

  const [log, none] = parseSarif(sarifOf([run, { whyNone: "Nothing" }])).runs;
  expect(JSON.stringify(log.invocations)).toMatch(/Successful":true.*package-lock.json/);
  expect(log.results).toMatchObject([
    { locations: [{ physicalLocation: { region: { startLine: 1 } } }] },
    {
      level: "error",
      message: { text: expect.stringContaining("See \\[this\\](1) and {{0}}.") },
      locations: [{ physicalLocation: { artifactLocation: { uri: "a%20b%23.js" } } }],
    },
  ]);
  expect(none.results).toEqual([]);
  expect(() => parseSarif(sarifOf([run]).replace('"error"', '"grave"'))).toThrow();
});

test("a large change is read in parts by both, and does not pass while any of it is unread", async () => {
  const text = (word: string, kilobytes: number) => `${word.padEnd(999, ".")}\n`.repeat(kilobytes);
  const given = { initiator: "", peer: "" };
  const { rig, after } = await reviews();
  expect(await after({ "a.txt": text("a", 230) })).toMatchObject({ status: "degraded", exit: 1 });

  // That one did not complete, so it vouches for nothing.
  rig.agents.player = async ({ seat, prompt, call }) => {
    given[seat] += prompt;
    for (const part of /You lack the parts ([\d, ]+)/.exec(prompt)?.[1].split(",") ?? []) {
      given[seat] += await call("change_read", { part: Number(part) });
    }
  };
  const first = await after({ "b.txt": text("b", 790), "c.txt": "Small\n" });
  expect(first).toMatchObject({ status: "completed", exit: 1, findings: [] });
  expect(rig.read("final.md")).toMatch(/Not read \(too much for one review.*`b.txt`/);
  for (const seen of Object.values(given)) expect(seen.match(/^\+a\.{998}$/gm)).toHaveLength(230);

  expect((await after({})).exit).toBe(0);
  for (const seen of Object.values(given)) expect(seen.match(/^\+b\.{998}$/gm)).toHaveLength(790);
  await expect(after({ "d.txt": text("d", 1001) })).rejects.toThrow(/has more: d.txt/);
});
