import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { eventually } from "../../support/daemon";
import { preparedChat } from "../../support/mattermost/rig";
import { lacks } from "../../support/needs";
import { startPrivateNetwork } from "../../support/private-network";

test.skipIf(lacks("openssl"))(
  "it passes a proxy, and trusts an authority only once it is named",
  async () => {
    const chat = await preparedChat();
    const { proxyUrl, authorityFile } = await startPrivateNetwork({
      "chat.example.invalid": chat.server.url,
    });
    chat.configure({ url: "https://chat.example.invalid" });
    chat.bridge.env.https_proxy = new URL(proxyUrl).host;
    chat.client = await chat.bridge.connect();
    await eventually(async () => expect((await chat.status()).reason).toMatch(/certificate/));

    await chat.bridge.stop();
    appendFileSync(chat.bridge.paths.envFile, `NODE_EXTRA_CA_CERTS=${authorityFile}\n`);
    await chat.connect();
    expect(await chat.ask("Through the proxy")).toContain("Through the proxy");
  },
);
