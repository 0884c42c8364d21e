import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { readText, writeFiles } from "../support/git-repository";
import { startListener } from "../support/listener";
import { lacks } from "../support/needs";
import { startPrivateNetwork } from "../support/private-network";
import { realBridge } from "../support/real-bridge";
import { turns } from "../support/scripted-model";
import { codex } from "../workers/support/runtimes";
import { converse } from "./converse";

const PRIVATE_URL = "https://model.example.invalid";
const FILES_URL = "https://files.example.invalid";
const PASSWORD = "dummy-password-of-the-proxy";

test.skipIf(lacks("codex", "claude", "pi", "openssl", "curl"))(
  "each agent, and a download that is approved for Codex, passes the proxy and trusts the authority that the .env names",
  async () => {
    const { bridge, model } = await realBridge(() => "Reached.");
    const files = await startListener();
    const hosts = { [new URL(PRIVATE_URL).host]: model.url, [new URL(FILES_URL).host]: files.url };
    const network = await startPrivateNetwork(hosts, `ada:${PASSWORD}`);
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

    const download = `curl -sS --cacert "$NODE_EXTRA_CA_CERTS" ${FILES_URL}/file`;
    model.script = turns(async ({ call }) => {
      expect(await call(...codex.run(`env; ${download}`))).toMatch(/curl: \(7\)/);
      const withoutToken = `${download} --proxy "http://\${HTTPS_PROXY#*@}"`;
      expect(await call(...codex.runAndAsk(withoutToken))).toContain("407");
      expect(files.heard.connections).toBe(0);
      // Like Git, it sends the login only when it is asked for one.
      await call(...codex.runAndAsk(`env; ${download} --proxy-anyauth -o fetched.txt`));
      return "Done.";
    });
    await converse(await bridge.connect(), "codex", "yes");
    expect(readText(join(bridge.paths.workspacesDir, "codex"), "fetched.txt")).toBe("Downloaded.");
    expect(JSON.stringify(model.requests.map(({ body }) => body))).not.toContain(PASSWORD);
  },
);
