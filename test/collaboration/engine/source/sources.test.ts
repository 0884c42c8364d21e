import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { onePixelPng } from "../../../workers/support/fixtures";
import { except, failed } from "../../fake-agents";
import { openRig, type Rig } from "../../rig";

const WORD_FILE = fs.readFileSync(new URL("plan.docx", import.meta.url));
const COMPOUND_FILE = Buffer.from("d0cf11e0a1b11ae1", "hex");

/** One line of text on each page. The reader rebuilds the missing index. */
function pdf(pages: string[], trailer = ""): string {
  const font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>";
  const objects = pages.map((text, index) => {
    const stream = `BT /F 9 Tf 9 50 Td (${text}) Tj ET`;
    return `1${index} 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 500 99]${font}/Contents 2${index} 0 R>>endobj
2${index} 0 obj<</Length ${stream.length}>>stream\n${stream}\nendstream endobj`;
  });
  const kids = pages.map((_, index) => `1${index} 0 R`).join(" ");
  return `%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[${kids}]/Count ${pages.length}>>endobj
${objects.join("\n")}\ntrailer<</Root 1 0 R${trailer}>>`;
}

/** Has the peer make these calls in its analysis, and gives the answers. */
async function play(rig: Rig, sources: string[], calls: [string, object][]): Promise<string[]> {
  const answers: string[] = [];
  rig.agents.player = except({
    "peer analysis": async ({ call }) => {
      for (const [name, args] of calls) answers.push(await call(name, args));
    },
  });
  await rig.start({ sources });
  await rig.rest();
  return answers;
}

const quoting = (source: string, quote: string): [string, object] => [
  "evidence_add",
  { claim: `From ${source}`, source, quote },
];

test("an invented quotation is refused however the file is spelled", async () => {
  const rig = await openRig();
  const known = [
    "notes.md:1",
    "./notes.md",
    "Notes.md",
    "source/notes.md#L1",
    "`notes.md`, line 1",
  ];
  const unknown = ["notes", "the user's notes.md", "file:///home/notes.md"];
  const answers = await play(rig, rig.put({ "notes.md": "It is blue." }), [
    ...[...known, ...unknown].map((source) => quoting(source, "It is green.")),
    ...known.map((source) => quoting(source, "It is blue.")),
  ]);

  expect(answers).toEqual([
    ...known.map(() => expect.stringMatching(/quote is not in "notes.md"/)),
    ...unknown.map(() => expect.stringMatching(/neither a whole URL nor.*Supplied: "notes.md"/)),
    ...known.map(() => expect.stringMatching(/Recorded as.*source "notes.md"/)),
  ]);
});

test("PDF and Word files are read, quoted, covered by the receipt and inherited", async () => {
  const rig = await openRig();
  const files = { "spec.PDF": pdf(["It is blue.", "", "By day."]), "plan.docx": WORD_FILE };
  const answers = await play(rig, rig.put(files), [
    ["source_read", { name: "spec.pdf" }],
    ["source_read", { name: "plan.docx" }],
    quoting("spec.pdf, p. 3", "By day."),
    quoting("spec.pdf", "Helvetica"),
  ]);
  expect(answers).toEqual([
    "[Page 1]\nIt is blue.\n\n[Page 2]\n\n\n[Page 3]\nBy day.",
    expect.stringMatching(
      /^Café & bar\nopen late\[1\]\nRent \t900\s+~~Free tea~~Menu \(https:\/\/example.test\/menu\)\s+Not on Sundays\./,
    ),
    expect.stringMatching(/Recorded as/),
    expect.stringMatching(/quote is not in/),
  ]);

  const next = await rig.start({ from: rig.id, goal: "Shorter" });
  await rig.rest();
  expect(next.caveats).toEqual([
    expect.stringMatching(/nothing of page 2 of spec\.PDF/),
    expect.stringMatching(/equations in plan\.docx/),
  ]);
  const isIntact = async () => (await rig.call("verify")).ok;
  expect(await isIntact()).toBe(true);
  fs.writeFileSync(rig.path("source-text/spec.PDF.txt"), "It is green.");
  expect(await isIntact()).toBe(false);
  await expect(rig.start({ from: rig.id, goal: "More" })).rejects.toThrow(/gone or was changed/);
});

test("an empty file is taken, with a caveat", async () => {
  const rig = await openRig();
  const { caveats } = await rig.start({ sources: rig.put({ "export.csv": "" }) });
  expect(caveats).toEqual(["The source export.csv is empty."]);
});

describe("an image", () => {
  test("goes to each session once, by its real type, and to a follow-up", async () => {
    const rig = await openRig(except({ "peer analysis 1": () => failed("session_lost") }));
    await rig.start({ sources: rig.put({ "shot.jpg": onePixelPng }) });
    await rig.rest();
    const shown = () => rig.agents.turns.filter(({ order }) => order.attachments.length > 0);

    const names = shown().map(({ name }) => name);
    expect(names).toEqual(["initiator scope 1", "peer scope 1", "peer analysis 2"]);
    await rig.start({ from: rig.id, goal: "Shorter" });
    await rig.rest();
    expect(shown().at(-1)?.order.attachments).toEqual([
      { name: "shot.jpg", mimeType: "image/png", path: rig.path("source/shot.jpg") },
    ]);
  });

  test("can be cited, but its quotation is not recorded as verified", async () => {
    const rig = await openRig();
    await play(rig, rig.put({ "shot.png": onePixelPng }), [quoting("./shot.png", "Error 500")]);
    expect((await rig.call("get")).evidence).toContainEqual(
      expect.objectContaining({ source: "shot.png", quoteChecked: false }),
    );
  });
});

describe("a folder", () => {
  test("gives its files, and names what is ignored, secret, linked or unusable", async () => {
    const rig = await openRig();
    const [outside] = rig.put({
      "outside.md": "DUMMY-OUTSIDE",
      "repo/.git/HEAD": "",
      "repo/.gitignore": "*.draft.md",
      "repo/docs/a.md": "A",
      "repo/docs/b.draft.md": "B",
      "repo/docs/deep/.gitignore": "out/",
      "repo/docs/deep/a.md": "Deep",
      "repo/docs/deep/out/c.md": "C",
      "repo/docs/.env": "KEY=dummy",
      "repo/docs/wide.txt": Buffer.from("\uFEFFpassword = dummy-secret", "utf16le"),
      "repo/docs/old.doc": COMPOUND_FILE,
    });
    const docs = join(rig.stateDir, "repo/docs");
    fs.symlinkSync(outside!, join(docs, "link.md"));
    fs.symlinkSync(rig.stateDir, join(docs, "up"));
    const answers = await play(rig, [`${docs}/`], [["source_read", { name: "docs/deep/a.md" }]]);

    expect(answers).toEqual(["Deep"]);
    const copies = fs.readdirSync(rig.path("source/docs"), { recursive: true });
    expect(copies.sort()).toEqual(["a.md", "deep", "deep/.gitignore", "deep/a.md"]);
    expect((await rig.call("get")).caveats).toEqual([
      expect.stringMatching(/docs\/\.env, docs\/wide\.txt \(it looks like a secret/),
      expect.stringMatching(/docs\/link\.md, docs\/up \(it is a link/),
      expect.stringMatching(/docs\/old\.doc \(it is in Word's old/),
      expect.stringMatching(/docs\/b\.draft\.md, docs\/deep\/out\/ \(Git ignores it/),
    ]);
    expect(rig.agents.turns[0]?.prompt).toContain("docs/old.doc");
    await rig.expectVerified();
  });

  test("keeps back the logins in a home folder", async () => {
    const rig = await openRig();
    rig.put({ ".codex/auth.json": "{}", ".bash_history": "ls", "notes.md": "Blue" });
    const { caveats } = await rig.start({ sources: [rig.stateDir] });
    expect(caveats.join()).toMatch(/\.bash_history, \S+\.codex\/ \(it looks like a secret/);
  });
});

test("what cannot be used is refused with the cause, and starts nothing", async () => {
  const rig = await openRig();
  const hash = `<${"ab".repeat(32)}>`;
  const password = `/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${hash}/U${hash}>>/ID[<01><01>]`;
  const tall = Buffer.from(onePixelPng);
  tall.writeUInt32BE(9000, 20);
  const cases: [string, string | Buffer, RegExp][] = [
    ["scan.pdf", pdf([""]), /has no text, so it may be a scan/],
    ["locked.pdf", pdf(["Hi"], password), /has a password/],
    ["cut.docx", WORD_FILE.subarray(0, 300), /is damaged, or is not a Word file/],
    ["locked.docx", COMPOUND_FILE, /has a password/],
    ["old.doc", COMPOUND_FILE, /old \.doc format\. Save it as \.docx/],
    ["latin.txt", Buffer.from("café", "latin1"), /not UTF-8 text.*Windows-1252/],
    ["wide.txt", Buffer.from("no mark", "utf16le"), /not UTF-8 text/],
    ["huge.txt", Buffer.alloc(5_000_001), /larger than 5 MB/],
    ["fake.png", "Not found", /is damaged, or is not a PNG/],
    ["tall.png", tall, /more than 8000 pixels/],
  ];
  for (const [name, content, cause] of cases) {
    await expect(rig.start({ sources: rig.put({ [name]: content }) })).rejects.toThrow(cause);
  }

  const many = (count: number, name: string, content: string | Buffer) =>
    Object.fromEntries(
      Array.from({ length: count }, (_, n) => [name.replace("#", `${n}`), content]),
    );
  rig.put({ ...many(201, "texts/#.md", "x"), ...many(21, "shots/#.png", onePixelPng) });
  rig.put({ "keys/id_rsa": "dummy" });
  const folders = {
    texts: /more than 200 files/,
    shots: /more than 20 images/,
    keys: /has no file that.*keys\/id_rsa/,
    missing: /cannot be read/,
  };
  for (const [name, cause] of Object.entries(folders)) {
    await expect(rig.start({ sources: [join(rig.stateDir, name)] })).rejects.toThrow(cause);
  }
  expect((await rig.call("list")).collaborations).toEqual([]);
});
