import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it } from "vitest";
import { freePatchName, replacing } from "../../../extension/runs/coding/patch-file";
import { scratchFolder } from "../../support/scratch";

it("proposes a free name, and loses an old patch only to a new one", async () => {
  const dir = scratchFolder();
  const file = freePatchName(dir, "3f2a");
  writeFileSync(file, "old");
  expect(freePatchName(dir, "3f2a")).toBe(join(dir, "agent-bridge-3f2a-2.patch"));

  await expect(replacing(file, () => Promise.reject(new Error("No.")))).rejects.toThrow("No.");
  expect(readFileSync(file, "utf8")).toBe("old");
  await replacing(file, () => writeFile(file, "new", { flag: "wx" }));
  expect(readFileSync(file, "utf8")).toBe("new");
  expect(readdirSync(dir)).toEqual(["agent-bridge-3f2a.patch"]);
});
