import fs from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { Files } from "../../../daemon/repository/files/files";
import { readText, writeFiles, type FileMap } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";

function tree(content: FileMap) {
  const root = scratchFolder();
  writeFiles(root, content);
  return { root, files: new Files(root) };
}

test("lists by folder or glob, in pages, without what is ignored", async () => {
  const { files } = tree({
    ...{ ".gitignore": "*.log\r\n", "a.ts": "", "x.log": "", ".git/config": "" },
    ...{ "src/.gitignore": "!keep.log", "src/keep.log": "", "src/deep/b.ts": "" },
    ...{ "app/[id]/page.ts": "", "node_modules/m/i.ts": "" },
  });
  const list = async (glob: string, more = {}) => (await files.list({ glob, ...more })).items;
  expect(await list("*.ts")).toEqual(["a.ts", "app/[id]/page.ts", "src/deep/b.ts"]);
  expect(await list("*.log")).toEqual(["src/keep.log"]);
  expect(await list("./src/")).toEqual(["src/.gitignore", "src/deep/b.ts", "src/keep.log"]);
  expect(await list("{src,lib}/**/*.ts")).toEqual(["src/deep/b.ts"]);
  expect(await list("app/[id]")).toEqual(["app/[id]/page.ts"]);
  expect(await list("node_modules/m", { includeIgnored: true })).toEqual(["node_modules/m/i.ts"]);
  expect(await files.list({ limit: 2 })).toEqual({ items: [".gitignore", "a.ts"], nextOffset: 2 });
  expect(await files.list({ offset: 4, limit: 2 })).toMatchObject({ nextOffset: null });
});

test("searches text in pages, and is bounded in time", async () => {
  const { files } = tree({
    "a.txt": "one\r\nTwo\r\ntwo\r\n",
    "b.bin": Buffer.from("two\0\xff", "latin1"),
    "c.min.js": `${"a".repeat(5000)}two`,
  });
  expect(await files.search({ pattern: "two$", ignoreCase: true, limit: 2 })).toEqual({
    items: [
      { path: "a.txt", line: 2, text: "Two" },
      { path: "a.txt", line: 3, text: "two" },
    ],
    ...{ nextOffset: 2, stoppedAt: null, skipped: 0 },
  });
  const rest = await files.search({ pattern: "two", offset: 1 });
  expect(rest.items).toEqual([{ path: "c.min.js", line: 1, text: `…${"a".repeat(100)}two…` }]);
  expect((await files.search({ pattern: "two", timeoutMs: 0 })).stoppedAt).toBe("a.txt");
  await expect(files.search({ pattern: "(" })).rejects.toThrow("Put \\ before");
});

test("reads ranges and pages, and knows binary and huge files", () => {
  const { files } = tree({
    ...{ a: "1\r\n2\r\n3", empty: "", long: `${"x".repeat(99)}\n`.repeat(1000) },
    ...{ image: Buffer.from([0, 0xff]), huge: Buffer.alloc(11 * 1024 * 1024) },
  });
  expect(files.read("a", { startLine: 2, endLine: 2 })).toEqual({
    ...{ kind: "text", lines: ["2"], startLine: 2, totalLines: 3, nextLine: 3 },
  });
  expect(files.read("empty")).toMatchObject({ lines: [], nextLine: null });
  expect(files.read("long")).toMatchObject({ totalLines: 1000, nextLine: 401 });
  expect(files.read("image")).toEqual({ kind: "binary", bytes: 2 });
  expect(() => files.read("huge")).toThrow("Use a command");
  expect(() => files.read("a", { startLine: 4 })).toThrow("has 3 lines");
  expect(() => files.read("b/c")).toThrow('"b/c" does not exist. List');
  expect(() => files.read("a/c")).toThrow("is a file, not a folder");
});

test.each([
  ["LF", "a\nb\nc\n", "a\nb", "$&\nx", "$&\nx\nc\n"],
  ["CRLF", "a\r\nb\r\nc\r\n", "a\nb\n", "x\ny\n", "x\r\ny\r\nc\r\n"],
  ["CRLF, within a line", "a\r\nb\r\n", "b", "x\ny", "a\r\nx\r\ny\r\n"],
  ["mixed endings", "a\nb\r\nc\r\nd\n", "b\nc", "x\ny", "a\nx\r\ny\r\nd\n"],
  ["a byte order mark", "\ufeffa\n", "a", "b", "\ufeffb\n"],
])("edits a file with %s", (_, before, oldText, newText, after) => {
  const { root, files } = tree({ f: before });
  files.edit("f", { oldText, newText });
  expect(readText(root, "f")).toBe(after);
});

test("an edit that is not exact says how to make it so", () => {
  const { root, files } = tree({
    f: "x\n  if (a)\n\tgo();\nx\n",
    latin: Buffer.from([0xe9, 0x78]),
  });
  const edit = (oldText: string, path = "f") => files.edit(path, { oldText, newText: "y" });
  expect(() => edit("x")).toThrow('2 times in "f" (lines 1, 4)');
  expect(() => edit("if (a)\n  go();")).toThrow("first line is at line 2");
  expect(() => edit("x", "latin")).toThrow("not UTF-8");
  expect(files.edit("f", { oldText: "x", newText: "y", all: true })).toEqual({ replaced: 2 });
  expect(readText(root, "f")).toBe("y\n  if (a)\n\tgo();\ny\n");
});

test("writes, moves and deletes, keeping modes and line endings", () => {
  const { root, files } = tree({ dos: "a\r\n", other: "" });
  expect(files.write(join(root, "bin/run"), "1")).toEqual({ created: true });
  files.setExecutable("bin/run", true);
  expect(files.write("bin/run", "2")).toEqual({ created: false });
  files.write("dos", "b\nc\n");
  files.move("bin", "tools/bin");
  expect(fs.statSync(join(root, "tools/bin/run")).mode & 0o100).toBe(0o100);
  expect(readText(root, "dos")).toBe("b\r\nc\r\n");

  expect(() => files.move("dos", "other")).toThrow("exists");
  expect(() => files.move("tools", "tools/x")).toThrow("into itself");
  expect(() => files.delete("tools")).toThrow("not empty");
  expect(() => files.delete(".")).toThrow("the worktree itself");
  files.delete("dos");
  expect(fs.readdirSync(root)).toEqual(["other", "tools"]);
});

test.each([
  ["pattern", { pattern: String.raw`(\w+\s*)+\(` }],
  ["glob", { pattern: "x", glob: `${"*a".repeat(12)}*b` }],
])("a %s that never ends is refused, and holds up no other call", async (_, request) => {
  const { files } = tree({ ["a".repeat(100)]: "word ".repeat(30) });
  const other = tree({ "b.txt": "x" }).files;
  let isRefused = false;
  const slow = expect(files.search(request).finally(() => (isRefused = true))).rejects;
  const refusal = slow.toThrow("takes too long");

  for (let call = 0; call < 5; call += 1) {
    await setImmediate();
    expect((await other.search({ pattern: "x" })).items).toHaveLength(1);
  }
  expect(isRefused).toBe(false);
  await refusal;
});
