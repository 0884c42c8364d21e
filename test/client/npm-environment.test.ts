import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { testBridge } from "../support/daemon";
import { script, soleAgent } from "../support/scripted-worker";

test("after `npm start`, an agent has the user's PATH and not the clone's tools or package", async () => {
  const bridge = testBridge();
  soleAgent(bridge, "one");
  const inHome = (folder: string) => join(bridge.home, folder);
  const lent = ["clone/node_modules/.bin", "node_modules/.bin", "npm/node-gyp-bin"].map(inHome);
  const own = [inHome("yarn/global/node_modules/.bin"), ...bridge.env.PATH.split(delimiter)];

  const env = {
    PATH: [...lent, ...own].join(delimiter),
    npm_package_name: "agent-bridge",
    npm_config_fund: "false",
  };
  const { stdout } = await bridge.cli(["ask", script({ report: true })], { env });

  const given = JSON.parse(stdout).env;
  expect(given.PATH.split(delimiter).slice(0, own.length)).toEqual(own);
  expect(Object.keys(given).filter((name) => name.startsWith("npm_"))).toEqual(["npm_config_fund"]);
});
