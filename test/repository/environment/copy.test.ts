import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { copyFolder } from "../../../daemon/repository/environment/copy";
import { folderState, writeFiles } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";

test.skipIf(process.platform === "win32")("a folder of many entries is copied whole", async () => {
  const [from, to] = [scratchFolder(), join(scratchFolder(), "deep/copy")];
  const packages = Array.from({ length: 100 }, (_unused, index) => `${index}/index.js`);
  writeFiles(from, Object.fromEntries([...packages, "-n", ".hidden"].map((path) => [path, path])));
  fs.symlinkSync("nowhere", join(from, "link"));
  fs.chmodSync(from, 0o751);

  await copyFolder(from, to);
  expect(folderState(to)).toEqual(folderState(from));
  expect(fs.statSync(to).mode).toBe(fs.statSync(from).mode);
});
