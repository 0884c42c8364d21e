import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readEnvFile } from "../../daemon/config/read-env-file";
import { setting } from "./setting";

const CLEAN = `MATTERMOST_TOKEN=abc
# Mine
http_proxy="a b#c"
KEY="-----BEGIN KEY-----
two words
end=="
`;

function read(content: string | Buffer) {
  const { envFile } = setting().paths;
  writeFileSync(envFile, content);
  return readEnvFile(envFile);
}

test.each([
  ["clean", CLEAN],
  ["with a byte order mark", `\uFEFF${CLEAN}`],
  ["with CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["with CR", CLEAN.replaceAll("\n", "\r")],
  ["with tabs and spaces around a name", `\t${CLEAN.replace("=", "\t= ")}`],
  ["with no-break spaces around a name", `\u00A0${CLEAN.replace("=", "\u00A0=\u00A0")}`],
  ["with export, quotes and a comment", `export ${CLEAN.replace("abc", "'abc' # the bot")}`],
  ["with a colon", CLEAN.replace("=", ": ")],
  ["with a blank line and no last newline", `  \n${CLEAN.trimEnd()} # mine`],
])("a .env that is %s reads the same", (_form, text) => {
  expect(read(text)).toEqual({
    MATTERMOST_TOKEN: "abc",
    http_proxy: "a b#c",
    KEY: "-----BEGIN KEY-----\ntwo words\nend==",
  });
});

test.each([
  ["MATTERMOST_TOKEN secret", "this line is not NAME=value"],
  ["secret", "this line is not NAME=value"],
  ["set MATTERMOST_TOKEN=secret", "this line is not NAME=value"],
  ['$env:MATTERMOST_TOKEN="secret"', "this line is not NAME=value"],
  [
    "mattermost_token=secret",
    'mattermost_token: letter case matters. Did you mean "MATTERMOST_TOKEN"?',
  ],
  ["Path=/secret", 'Path: letter case matters. Did you mean "PATH"?'],
  ["OPENAI_API_KEY=“secret”", "OPENAI_API_KEY: this value is in curly quotes"],
  ['OPENAI_API_KEY="secret', "OPENAI_API_KEY: its quote must close"],
])("%s is refused with its line, and without its value", (line, message) => {
  expect(() => read(`# Mine\r\n${line}\r\n`)).toThrow(`.env:2: ${message}`);
  expect(() => read(line)).not.toThrow("secret");
});

test("UTF-16, as PowerShell writes it, is read", () => {
  expect(read(Buffer.from(`\uFEFF${CLEAN}`, "utf16le"))).toEqual(read(CLEAN));
});

test("a # begins a comment only after a space", () => {
  const text = "A=abc#def\nB=abc #def\nC='a#b' # c\n#D=1\n## E\nF=#1";
  expect(read(text)).toEqual({ A: "abc#def", B: "abc", C: "a#b", F: "#1" });
});
