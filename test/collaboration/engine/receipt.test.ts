import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import writeFileAtomic from "write-file-atomic";
import { toJsonFile } from "../../../daemon/collaboration/engine/receipt/receipt";
import { verifyFolder } from "../../../daemon/collaboration/modes/modes";
import { hashOf, sha256 } from "../../../daemon/host/sha256";
import { STORE_RETRY_MS } from "../../../daemon/store/store";
import { eventually } from "../../support/daemon";
import { writeFiles } from "../../support/git-repository";
import { openRig, startRun } from "../rig";

async function completedFolder() {
  const rig = await openRig();
  await rig.start({ sources: rig.put({ "notes.txt": "Some notes." }) });
  await rig.rest();
  const dir = join(rig.stateDir, "a copy");
  cpSync(rig.path(), dir, { recursive: true });
  return { dir, receipt: rig.receipt(), rig };
}

async function failedChecks(dir: string): Promise<string[]> {
  const { ok, checks } = await verifyFolder(dir, { stateDir: "" });
  const failed = checks.filter(({ passed }) => !passed).map(({ name }) => name);
  expect(ok).toBe(failed.length === 0);
  return failed;
}

test("a receipt binds the goal, the text, both verdicts and who gave them", async () => {
  const { dir, receipt, rig } = await completedFolder();
  const verdict = { verdict: "approve", candidateId: receipt.candidateId, model: "fake-1" };

  expect(receipt).toMatchObject({
    goal: "What colour is the sky?",
    sha256: sha256(rig.read("final.md")),
    scripted: true,
    note: expect.stringContaining("consistency, not truth"),
    agents: [{ agent: "one", scripted: true }, { agent: "two" }],
    verdicts: [
      { ...verdict, seat: "initiator", sessionId: "session-1" },
      { ...verdict, seat: "peer", sessionId: "session-2" },
    ],
  });
  expect(await failedChecks(dir)).toEqual([]);
});

test("verify fails on one changed byte in any file, and on a missing file", async () => {
  const { dir, receipt } = await completedFolder();
  const names = [...Object.keys(receipt.files), "receipt.json"];
  expect(names).toEqual(
    expect.arrayContaining(["final.md", "source/notes.txt", "evidence/E1.json"]),
  );

  for (const name of names) {
    const path = join(dir, name);
    const original = readFileSync(path);
    const stride = name === "receipt.json" ? 23 : 1000;
    for (let at = original.length - 1; at >= 0; at -= stride) {
      const changed = Buffer.from(original);
      changed[at] ^= 3;
      writeFileSync(path, changed);
      expect(await failedChecks(dir), `${name} at ${at}`).not.toEqual([]);
    }
    writeFileSync(path, original);
  }
  rmSync(join(dir, "final.md"));
  expect(await failedChecks(dir)).toContain("final");
});

test.each<[string, (receipt: any) => void, string]>([
  ["one seat approving twice", (receipt) => (receipt.verdicts[1].seat = "initiator"), "approvals"],
  [
    "a verdict on another candidate",
    (receipt) => (receipt.verdicts[1].candidateId = "0"),
    "approvals",
  ],
  [
    "evidence changed after the review",
    (receipt) => (receipt.candidate.evidence[0].quote = "x"),
    "approvals",
  ],
  ["a check that failed", (receipt) => (receipt.checks[0].passed = false), "gate"],
  [
    "a file outside the folder",
    (receipt) => (receipt.files["../notes.txt"] = sha256("Some notes.")),
    "files",
  ],
])("verify sees %s even under a fresh digest", async (_name, tamper, check) => {
  const { dir, receipt } = await completedFolder();
  delete receipt.digest;
  tamper(receipt);
  writeFileSync(join(dir, "receipt.json"), toJsonFile({ ...receipt, digest: hashOf(receipt) }));
  expect(await failedChecks(dir)).toEqual([check]);
});

test("verify names the files that were added, and does not fail for them", async () => {
  const { dir } = await completedFolder();
  const detail = async () => (await verifyFolder(dir, { stateDir: "" })).checks.at(-1)!.detail;
  expect(await detail()).toMatch(/^All \d+ recorded files are unchanged\.$/);

  writeFiles(dir, { "final-v2.md": "", "evidence/E9.json": "", "more/deep/file": "" });
  expect(await detail()).toContain("does not cover final-v2.md, more, evidence/E9.json.");
  expect(await failedChecks(dir)).toEqual([]);
});

test("a result that a full disk kept out of its folder arrives once there is room", async () => {
  const write = vi.spyOn(writeFileAtomic, "sync").mockImplementation(() => {
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  });
  onTestFinished(() => write.mockRestore());
  const rig = await startRun();
  expect((await rig.rest()).status).toBe("completed");
  expect(existsSync(rig.path("final.md"))).toBe(false);

  write.mockRestore();
  rig.clock.advance(STORE_RETRY_MS);
  await eventually(async () => expect(await failedChecks(rig.path())).toEqual([]));
});

test("verify says that a best effort has no receipt", async () => {
  const rig = await startRun(undefined, { budget: { turns: 1 } });
  await rig.rest();
  await expect(verifyFolder(rig.path(), rig)).rejects.toThrow(
    /best effort, which was not approved/,
  );
});
