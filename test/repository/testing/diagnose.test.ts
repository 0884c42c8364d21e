import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { causeIn, diagnose } from "../../../daemon/repository/testing/diagnose";
import { scratchFolder } from "../../support/scratch";

test("a program that is on the user's PATH needs a grant, and any other an installation", () => {
  const tools = scratchFolder();
  writeFileSync(join(tools, "mine"), "", { mode: 0o755 });
  const place = { host: { home: tools, env: { PATH: tools } }, checkout: "", root: "", folder: "" };
  const hintFor = (name: string) =>
    diagnose({ ...place, isSetUp: true, output: `bash: line 1: ${name}: command not found` });

  expect(hintFor("mine")).toContain(`read_only: [${tools}]`);
  expect(hintFor("other")).toContain("Install it");
});

const ADVICE = "Try\nthis\nor\nthat\n";

test.each([
  ["npm", `npm error code E404\nnpm error No such plugin\n${ADVICE}`],
  ["Maven", `[INFO] Building\n[ERROR] No such plugin\n${ADVICE}`],
  ["Gradle", `> Task :a\n* What went wrong:\nNo such plugin\n${ADVICE}`],
  ["any other tool", `${ADVICE}No such plugin\n`],
])("the cause is quoted from %s", (_tool, output) => {
  expect(causeIn(output)).toContain("No such plugin");
});
