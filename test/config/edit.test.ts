import { expect, it } from "vitest";
import { parse } from "yaml";
import { allowFolder } from "../../daemon/config/allow-folder";
import { ConfigFile } from "../../daemon/config/config-file";
import { configWith, envFileWith } from "../../daemon/config/edit";
import { STARTER_CONFIG } from "../../extension/setup/starter-config";
import { setting } from "./setting";

const URL = "https://chat.example.com";

const fileWith = (text: string) => setting(text).paths.configFile;
const withUrl = (text: string) => configWith(fileWith(text), [[["mattermost", "url"], URL]]);

it("changes one value, and leaves the comments and the other keys", () => {
  const before = `# Mine\nagents:\n  codex:\n    roots: [~/a, ~/b] # two\n\nmattermost:\n  # The site\n  url: http://old # moved\n  default_agent: codex\n`;
  expect(withUrl(before)).toBe(before.replace("http://old", URL));
});

it.each([
  "",
  STARTER_CONFIG,
  "mattermost: # soon\n",
  "mattermost:\n  # url: later\nsessions:\n  max_idle_sessions: 1\n",
  "\ufeff# Saved on Windows\r\nsessions:\r\n\tmax_idle_sessions: 1\r\n",
])("adds a section to %j", (before) => {
  const after = withUrl(before);
  expect(parse(after).mattermost).toEqual({ url: URL });
  for (const comment of before.match(/#.*/g) ?? []) expect(after).toContain(comment);
  expect(after.includes("\r\n")).toBe(before.includes("\r\n"));
});

it("refuses a file that it would leave wrong", () => {
  expect(() => withUrl("mattermost: [a]\n")).toThrow("by hand");
  expect(() => withUrl("agnets: {}\n")).toThrow("unknown key");
});

it("replaces a variable however it was written, and keeps the rest", () => {
  const file = fileWith("# Keys\nexport TOKEN = old\nOTHER='a b'\nTOKEN=older");
  expect(envFileWith(file, "TOKEN", "n#w")).toBe("# Keys\nOTHER='a b'\nTOKEN='n#w'\n");
  const inAValue = fileWith('NOTE="one\nTOKEN=two\nthree"\n');
  expect(() => envFileWith(inAValue, "TOKEN", "new")).toThrow("by hand");
});

it("allows a folder to one agent without hiding the others that were found", () => {
  const { home, paths, env, install } = setting();
  const [bin] = ["codex", "pi"].map((name) => install("bin", name));
  env.PATH = bin;
  const config = new ConfigFile(paths, env);
  allowFolder(config, "pi", home);
  allowFolder(config, "pi", bin);
  allowFolder(config, "pi", home);
  expect(config.reload().agents).toMatchObject([
    { name: "codex", roots: [] },
    { name: "pi", roots: [home, bin] },
  ]);
});
