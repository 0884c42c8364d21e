import { appendFileSync, existsSync } from "node:fs";
import { expect, test } from "vitest";
import { eventually } from "../../support/daemon";
import { preparedChat } from "../../support/mattermost/rig";
import { MountSpace } from "../../support/mount-space";
import { lacks } from "../../support/needs";
import { startPrivateNetwork } from "../../support/private-network";

const SYSTEM_STORE = "/etc/ssl/certs/ca-certificates.crt";

async function chatBehindProxy() {
  const chat = await preparedChat({ mattermost: { url: "https://chat.example.invalid" } });
  return { chat, ...(await startPrivateNetwork({ "chat.example.invalid": chat.server.url })) };
}

test.skipIf(lacks("openssl"))(
  "it passes a proxy, and trusts an authority only once it is named",
  async () => {
    const { chat, proxyUrl, authorityFile } = await chatBehindProxy();
    chat.bridge.env.https_proxy = new URL(proxyUrl).host;
    chat.client = await chat.bridge.connect();
    await eventually(async () => expect((await chat.status()).reason).toMatch(/certificate/));

    await chat.bridge.stop();
    appendFileSync(chat.bridge.paths.envFile, `NODE_EXTRA_CA_CERTS=${authorityFile}\n`);
    await chat.connect();
    expect(await chat.ask("Through the proxy")).toContain("Through the proxy");
  },
);

test.skipIf(lacks("openssl", "bwrap") || !existsSync(SYSTEM_STORE))(
  "it trusts the system's store",
  async () => {
    const { chat, proxyUrl, authorityFile } = await chatBehindProxy();
    const { env, paths } = chat.bridge;
    const space = await MountSpace.open(["--ro-bind", authorityFile, SYSTEM_STORE], {
      ...env,
      AGENT_BRIDGE_STATE: paths.stateDir,
      HTTPS_PROXY: proxyUrl,
    });
    await space.json(["start"]);
    chat.client = await space.connect();
    await chat.reaches("connected");
  },
);
