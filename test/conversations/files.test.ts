import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import fc from "fast-check";
import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { copyAttachments, safeFileName } from "../../daemon/conversations/files";
import { openWorkspaceFile } from "../../daemon/conversations/workspace-file";
import { MAX_FILE_BYTES } from "../../daemon/protocol/conversation-api";
import { writeFiles } from "../support/git-repository";
import { scratchFolder } from "../support/scratch";

let root: string;
const at = (name: string) => join(root, name);

function write(name: string, content: string): string {
  writeFiles(root, { [name]: content });
  return at(name);
}

beforeEach(() => void (root = scratchFolder()));

describe("a file's name", () => {
  it.each([
    ["Résumé 2026 (final).pdf", "Résumé 2026 (final).pdf"],
    [".env.example", ".env.example"],
    ["../../up.txt", "up.txt"],
    ["..\\..\\up.txt", "up.txt"],
    ["..", "file"],
    ["", "file"],
    ["a\u001b[2J\n.txt", "a_[2J_.txt"],
    ["nul.txt", "_nul.txt"],
    [`${"界".repeat(300)}.png`, `${"界".repeat(65)}.png`],
  ])("%j becomes %j", (name, safe) => expect(safeFileName(name)).toBe(safe));

  it("always names a file directly inside the folder", () => {
    const piece = fc.oneof(
      fc.constantFrom("..", ".", "/", "\\", "\0", " ", "C:"),
      fc.string({ unit: "binary" }),
    );
    const staysInside = fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      const name = safeFileName(pieces.join(""));
      fs.writeFileSync(at(name), "");
      expect([dirname(at(name)), basename(at(name))]).toEqual([root, name]);
    });
    fc.assert(staysInside, { seed: 3, numRuns: 300 });
  });
});

describe("attachments", () => {
  it("keeps two files of one name apart, and types them by name", async () => {
    const files = [{ path: write("a/x.png", "1") }, { path: write("b/tmp", "22"), name: "x.png" }];
    const copies = await copyAttachments(at("in"), files);
    expect(copies.map((copy) => fs.readFileSync(copy.path, "utf8"))).toEqual(["1", "22"]);
    expect(copies[1]).toMatchObject({ name: "x.png", mimeType: "image/png", bytes: 2 });
  });

  it("refuses what is missing, relative, a folder, a pipe or too large", async () => {
    execFileSync("mkfifo", [at("pipe")]);
    fs.truncateSync(write("huge", ""), MAX_FILE_BYTES + 1);
    const attach = (path: string) => copyAttachments(at("in"), [{ path }]);
    await expect(attach(at("missing"))).rejects.toThrow(/Cannot attach .*missing.*no such file/);
    await expect(attach("notes.txt")).rejects.toThrow("not absolute");
    await expect(attach(root)).rejects.toThrow("not a regular file");
    await expect(attach(at("pipe"))).rejects.toThrow("not a regular file");
    await expect(attach(at("huge"))).rejects.toMatchObject({ code: "too_large" });
  });
});

describe("a file that an agent names", () => {
  async function read(named: string): Promise<string> {
    const file = await openWorkspaceFile(at("work"), named, [at("work/.bridge")]);
    return file.readFile("utf8").finally(() => file.close());
  }

  beforeEach(() => {
    write("work/out/report.md", "inside");
    write("work-other/report.md", "outside");
  });

  it("is found by a relative path, an absolute one or a link that stays inside", async () => {
    fs.symlinkSync("out/report.md", at("work/..latest"));
    for (const named of ["out/report.md", at("work/out/report.md"), "..latest"]) {
      expect(await read(named)).toBe("inside");
    }
  });

  it("is refused if it, or a link on the way, leads outside", async () => {
    fs.symlinkSync(at("work-other/report.md"), at("work/file-link"));
    fs.symlinkSync(at("work-other"), at("work/folder-link"));
    const ways = ["../work-other/report.md", "file-link", "folder-link/report.md"];
    for (const named of [...ways, at("work-other/report.md")]) {
      await expect(read(named)).rejects.toThrow("outside the workspace");
    }
  });

  it("is refused if the workspace itself has become a link", async () => {
    fs.renameSync(at("work"), at("moved"));
    fs.symlinkSync(at("work-other"), at("work"));
    await expect(read("report.md")).rejects.toThrow("outside the workspace");
  });

  it("is refused if it is a hard link, or the bridge's own", async () => {
    fs.linkSync(at("work-other/report.md"), at("work/hard"));
    write("work/.bridge/token", "private");
    await expect(read("hard")).rejects.toThrow("hard link");
    await expect(read(".bridge/token")).rejects.toThrow("own files");
  });

  it("never yields an outside file while its folder is swapped for a link", async () => {
    fs.symlinkSync(at("work-other"), at("work/link"));
    const swapForEver = `
      const { renameSync } = require("fs");
      console.log("swapping");
      for (;;) for (const name of ["link", "real"]) {
        renameSync(name, "out");
        renameSync("out", name);
      }`;
    fs.renameSync(at("work/out"), at("work/real"));
    const swapper = spawn(process.execPath, ["-e", swapForEver], { cwd: at("work") });
    onTestFinished(() => void swapper.kill());
    await once(swapper.stdout, "data");

    const seen = new Set<string>();
    for (let tries = 0; tries < 3000; tries++) {
      seen.add(await read("out/report.md").catch(() => "refused"));
    }
    swapper.kill();
    await once(swapper, "exit");
    expect(seen).toContain("refused");
    expect(seen).not.toContain("outside");
  });
});
