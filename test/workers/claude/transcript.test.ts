import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, it, vi } from "vitest";
import { recentSessions, utterancesIn } from "../../../daemon/workers/claude/transcript";
import { historyInFile } from "../../../daemon/workers/harness/transcript";
import { scratchFolder } from "../../support/scratch";

let project: string;

beforeEach(() => {
  const home = scratchFolder();
  vi.stubEnv("CLAUDE_CONFIG_DIR", home);
  project = join(home, "projects", "-shop");
  fs.mkdirSync(project, { recursive: true });
});

function line(type: string, content: unknown, extra: object = {}, at = 1000): string {
  const timestamp = new Date(at).toISOString();
  const entry = { type, uuid: randomUUID(), timestamp, cwd: "/shop", entrypoint: "cli" };
  return `${JSON.stringify({ ...entry, message: { content }, ...extra })}\n`;
}

function session(...lines: (string | Buffer)[]): string {
  const file = join(project, `${randomUUID()}.jsonl`);
  fs.writeFileSync(file, Buffer.concat(lines.map((part) => Buffer.from(part))));
  return file;
}

it("lists a person's sessions among damaged, empty, huge and programs' files", async () => {
  session();
  session(Buffer.from([0xff, 0xfe, 0, 10]), "null\n[]\n");
  session(line("user", "A script's", { entrypoint: "sdk-cli" }));
  fs.mkdirSync(join(project, `${randomUUID()}.jsonl`));
  session(
    "{cut\n",
    line("user", "<command-name>/model</command-name>"),
    line("user", "Damaged"),
    "{",
  );
  const huge = session(line("user", "Huge"));
  fs.truncateSync(huge, 3 * 2 ** 30);
  fs.appendFileSync(
    huge,
    `\n${JSON.stringify({ customTitle: "Renamed" })}\n${line("user", "End")}`,
  );

  const titles = (await recentSessions(10)).map(({ title }) => title);
  expect(titles.sort()).toEqual(["Damaged", "Renamed"]);
  expect(await historyInFile(huge, { since: 0, limit: 5 }, utterancesIn)).toEqual({
    exchanges: [{ user: "End", answer: "", at: 1000 }],
    more: true,
  });
});

it("reads only what the user and the model wrote, since the given time", async () => {
  const twice = line("assistant", [{ type: "text", text: "Looking." }], {}, 2001);
  const queued = { message: undefined, attachment: { type: "queued_command", prompt: "And docs" } };
  const file = session(
    line("user", "Before"),
    line("assistant", "Old answer"),
    line("user", "<command-name>/fix</command-name>\n<command-args>cart</command-args>", {}, 2000),
    line("user", "The command's own text", { isMeta: true }, 2000),
    twice,
    line("user", [{ type: "tool_result", content: "A tool's output" }], {}, 2002),
    line("assistant", "A helper's words", { isSidechain: true }, 2003),
    line("user", "A summary", { isCompactSummary: true }, 2004),
    twice,
    line("assistant", [{ type: "thinking", thinking: "Hm" }, { text: "Fixed." }], {}, 2005),
    line("attachment", "", queued, 2006),
    line("user", "<local-command-stdout>Bye</local-command-stdout>", {}, 2007),
  );
  expect(await historyInFile(file, { since: 1500, limit: 5 }, utterancesIn)).toEqual({
    exchanges: [
      { user: "/fix cart", answer: "Looking.\n\nFixed.", at: 2000 },
      { user: "And docs", answer: "", at: 2006 },
    ],
    more: false,
  });
});
