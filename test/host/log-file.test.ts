import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readLog } from "../../daemon/host/log";
import { openLog } from "../../daemon/host/log-file";
import { redact, secretValues } from "../../daemon/host/secrets";
import { eventually } from "../support/daemon";
import { scratchFolder } from "../support/scratch";

test("secrets are hidden in messages, fields and errors, and the line stays JSON", async () => {
  const folder = scratchFolder();
  const secret = 'quo"ted\\hunter2';
  const { logger, close } = openLog(folder, { secrets: () => [secret, "1"] });
  const fields = { err: new Error(`bad ${secret}`), deep: [{ secret: "plain" }], inputTokens: 12 };
  logger.error(fields, `try 1 with ${secret}`);
  await close();

  expect(readFileSync(join(folder, "daemon.log"), "utf8")).not.toContain("hunter2");
  expect(readLog(folder)).toMatchObject([
    {
      level: "error",
      msg: "try 1 with [redacted]",
      err: { message: "bad [redacted]" },
      deep: [{ secret: "[redacted]" }],
      inputTokens: 12,
    },
  ]);
});

const random = "a1B2".repeat(8);

test.each([
  [`key sk-ant-api03-${random} refused`, "key [redacted] refused"],
  [`ghp_${random}`, "[redacted]"],
  [`Authorization: Bearer ${random}`, "Authorization: Bearer [redacted]"],
  [`eyJ${random}.${random}.${random}`, "[redacted]"],
  ["https://user:hunter2@example.com/x", "https://user:[redacted]@example.com/x"],
  [`/x?access_token=${random}&page=2`, "/x?access_token=[redacted]&page=2"],
  [`-----BEGIN RSA PRIVATE KEY-----\n${random}`, "[redacted]"],
  [`task-${random} at http://localhost:80/a@b`, `task-${random} at http://localhost:80/a@b`],
])("%s is logged as %s", (text, logged) => {
  expect(redact(text, [])).toBe(logged);
});

test("variables count as secret by their name", () => {
  const env = { OPENAI_API_KEY: "a", MATTERMOST_TOKEN: "b", db_password: "c", PWD: "d", HOME: "e" };
  expect(secretValues(env)).toEqual(["a", "b", "c"]);
});

test("files rotate within a bound, stay private, and are read back in order", async () => {
  const folder = scratchFolder();
  const { logger, close } = openLog(folder, { secrets: () => [], maxFileKiB: 1 });
  for (let line = 1; line <= 200; line++) logger.info({ line }, "Something happened");
  await close();

  const files = readdirSync(folder);
  expect(files).toHaveLength(5);
  for (const name of files) {
    expect(statSync(join(folder, name)).mode & 0o777).toBe(0o600);
    expect(statSync(join(folder, name)).size).toBeLessThan(1200);
  }
  const expected = Array.from({ length: 40 }, (_, index) => 161 + index);
  expect(readLog(folder, { limit: 40 }).map(({ line }) => line)).toEqual(expected);
});

test("the reader picks one collaboration, and passes over a line cut short", async () => {
  const folder = scratchFolder();
  expect(readLog(folder)).toEqual([]);
  const { logger, close } = openLog(folder, { secrets: () => [] });
  logger.info({ collaboration: "abc123" }, "mine");
  logger.info({ collaboration: "xyz789" }, "another's");
  logger.info("nobody's");
  await close();
  appendFileSync(join(folder, "daemon.log"), '{"level":"info","collaboration":"abc1');

  expect(readLog(folder, { collaboration: "abc" }).map(({ msg }) => msg)).toEqual(["mine"]);
  expect(readLog(folder)).toHaveLength(3);
});

test("logging survives a file that cannot be written, and resumes when it can", async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "daemon.log"));
  const broken = openLog(folder, { secrets: () => [] });
  const { logger, close } = openLog(folder, { secrets: () => [] });
  broken.logger.info("lost");
  await broken.close();

  rmdirSync(join(folder, "daemon.log"));
  await eventually(() => {
    logger.info("kept");
    expect(readLog(folder).at(-1)?.msg).toBe("kept");
  });
  await close();
});
