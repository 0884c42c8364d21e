import { expect, test } from "vitest";
import { mattermostSectionSchema } from "../../../daemon/config/schema";
import {
  readLeadingOptions,
  readOptions,
} from "../../../daemon/surfaces/mattermost/commands/options";
import { CommandTable } from "../../../daemon/surfaces/mattermost/commands/table";
import { readMention } from "../../../daemon/surfaces/mattermost/inbound/addressing";
import { decisionIn } from "../../../daemon/present/yes-or-no";

test.each([
  ["@bridge hi", true, "hi"],
  [" @Bridge, hi", true, "hi"],
  ["thanks, @bridge.", true, "thanks, @bridge."],
  ["@bridge-two hi", false, "@bridge-two hi"],
  ["@bridge.ci hi", false, "@bridge.ci hi"],
  ["mail ops@bridge now", false, "mail ops@bridge now"],
  ["type `@bridge`", false, "type `@bridge`"],
  ["```\n@bridge\n```", false, "```\n@bridge\n```"],
  ["@channel hi", false, "@channel hi"],
])("%j mentions the bot: %s", (message, mentioned, text) => {
  expect(readMention(message, "bridge")).toEqual({ mentioned, text });
});

test.each([
  ["Yes.", "once"],
  ["👍🏽", "once"],
  [":+1_dark_skin_tone:", "once"],
  ["Always", "thread"],
  ["no!", "no"],
  ["yes, but not that folder", undefined],
  ["yes?", undefined],
  ["eyes", undefined],
])("%j decides %s", (reply, decision) => expect(decisionIn(reply)).toBe(decision));

const SPECS = { peer: String, "max-turns": Number, quiet: "flag" } as const;

test.each([
  ["--peer pi why?", { peer: "pi" }, "why?"],
  ["—peer “two words” –quiet it's\n\nlong", { peer: "two words", quiet: true }, "it's\n\nlong"],
  ["why? --max-turns=5", { "max-turns": 5 }, "why?"],
  ["explain --force and `--peer x`", {}, "explain --force and `--peer x`"],
  ["a —quiet— aside", {}, "a —quiet— aside"],
])("options in %j", (args, options, text) => {
  expect(readOptions(args, SPECS)).toEqual({ options, text });
});

test("options end where a goal begins", () => {
  expect(readLeadingOptions("--peer pi Why does our --quiet flag fail?", SPECS)).toEqual({
    options: { peer: "pi" },
    text: "Why does our --quiet flag fail?",
  });
});

test.each([
  ["!stop.", ""],
  ["! Stop", ""],
  ["！stop", ""],
  ["!stop!!", ""],
  ["!stop, wrong folder", "wrong folder"],
  ["!stop.sh fails", undefined],
  ["!stopped", undefined],
])("%j is the command stop with %j", (text, args) => {
  const table = new CommandTable([{ name: "stop", usage: "", summary: "", run: () => "" }]);
  expect(table.read(text)?.args).toBe(args);
});

test("a wrong option is named", () => {
  expect(() => readOptions("--per pi why?", SPECS)).toThrow(
    'no option --per. Did you mean "peer"?',
  );
  expect(() => readOptions("--peer --quiet why?", SPECS)).toThrow("--peer needs a value.");
});

test.each([
  ["https://chat.example.com/", "https://chat.example.com"],
  ["https://example.com/chat/api/v4/", "https://example.com/chat"],
  ["chat.example.com", undefined],
  ["https://me:secret@chat.example.com", undefined],
])("the url %s is read as %s", (url, read) => {
  expect(mattermostSectionSchema.safeParse({ url }).data?.url).toBe(read);
});
