import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { testBridge } from "../support/daemon";
import { script, ScriptedAgent } from "../support/scripted-worker";

test("after `npm start`, an agent has the user's PATH and not the clone's tools", async () => {
  const bridge = testBridge();
  bridge.writeConfig({ agents: { one: new ScriptedAgent(join(bridge.home, "one")).section() } });
  const inHome = (folder: string) => join(bridge.home, folder);
  const lent = ["clone/node_modules/.bin", "node_modules/.bin", "npm/node-gyp-bin"].map(inHome);
  const own = [inHome("yarn/global/node_modules/.bin"), ...bridge.env.PATH.split(delimiter)];

  const env = { PATH: [...lent, ...own].join(delimiter) };
  const { stdout } = await bridge.cli(["ask", script({ report: true })], { env });

  expect(JSON.parse(stdout).env.PATH.split(delimiter).slice(0, own.length)).toEqual(own);
});
