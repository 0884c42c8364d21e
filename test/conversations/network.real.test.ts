import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/git-repository";
import { lacks } from "../support/needs";
import { startPrivateNetwork } from "../support/private-network";
import { realBridge } from "../support/real-bridge";

const PRIVATE_URL = "https://model.example.invalid";

test.skipIf(lacks("codex", "claude", "pi", "openssl"))(
  "each agent passes the proxy and trusts the authority that the .env names, and doctor names its login",
  async () => {
    const { bridge, model } = await realBridge(() => "Reached.");
    const network = await startPrivateNetwork({ [new URL(PRIVATE_URL).host]: model.url });
    bridge.env.ANTHROPIC_BASE_URL = PRIVATE_URL;
    for (const name of [".codex/config.toml", ".pi/agent/models.json"]) {
      const file = join(bridge.home, name);
      writeFileSync(file, readFileSync(file, "utf8").replaceAll(model.url, PRIVATE_URL));
    }
    writeFiles(dirname(bridge.paths.envFile), {
      ".env": `HTTPS_PROXY=${network.proxyUrl}\nNODE_EXTRA_CA_CERTS=${network.authorityFile}\n`,
    });

    for (const agent of ["codex", "claude", "pi"]) {
      expect((await bridge.json(["ask", "--agent", agent, "Hi."])).answer).toBe("Reached.");
    }
    const { stdout } = await bridge.cli(["doctor"]);
    expect(stdout.match(/logged in, on an API key/g)).toHaveLength(3);
  },
);
