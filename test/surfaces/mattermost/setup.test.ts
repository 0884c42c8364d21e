import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { conversationMethods as threads } from "../../../daemon/protocol/conversation-api";
import { daemonMethods } from "../../../daemon/protocol/daemon-api";
import { mattermostMethods } from "../../../daemon/protocol/mattermost-api";
import { turnEnded } from "../../conversations/converse";
import { eventually, testBridge } from "../../support/daemon";
import { StandIn } from "../../support/mattermost/server";
import { script, ScriptedAgent } from "../../support/scripted-worker";

test("a running daemon checks an account, stores it, and connects under a running turn", async () => {
  const server = await StandIn.start();
  onTestFinished(() => server.close());
  const bridge = testBridge();
  const { configFile, envFile } = bridge.paths;
  const agent = new ScriptedAgent(join(bridge.home, "one"));
  const config = `# Mine\n${stringify({ agents: { one: agent.section() } })}`;
  bridge.writeConfig(config);
  let client = await bridge.connect();
  const turn = await client.call(threads.send, { thread: "a", text: script({ hold: "turn" }) });
  await agent.holding("turn");

  const account = { url: ` ${server.url}/ `, token: `${server.bot.token}\n` };
  const connect = (changes: object) =>
    client.call(mattermostMethods.connect, { ...account, allowedUsers: ["@Ada"], ...changes });
  await expect(connect({ url: "chat" })).rejects.toThrow("whole address");
  await expect(connect({ url: `${server.url}/acme/channels/x` })).rejects.toThrow("without a team");
  await expect(connect({ token: "wrong" })).rejects.toMatchObject({ code: "unauthorized" });
  await expect(connect({ allowedUsers: ["ada", "eve", "bridge"] })).rejects.toThrow(
    "eve or bridge",
  );
  expect(readFileSync(configFile, "utf8")).toBe(config);
  expect(existsSync(envFile)).toBe(false);

  writeFileSync(envFile, "OTHER=kept\n", { mode: 0o644 });
  expect(await connect({})).toMatchObject({ state: "connected", bot: "bridge" });
  expect(readFileSync(configFile, "utf8")).toBe(
    `${config}mattermost:\n  url: ${server.url}\n  allowed_users: [ada]\n`,
  );
  expect(readFileSync(envFile, "utf8")).toBe(`OTHER=kept\nMATTERMOST_TOKEN=${server.bot.token}\n`);
  expect(statSync(envFile).mode & 0o777).toBe(0o600);
  expect(await client.call(mattermostMethods.check, account)).toMatchObject({
    allowedUsers: ["ada"],
  });

  const post = server.dm(server.ada, script({ say: "Hello, Ada" }));
  await eventually(() => expect(server.botPosts(post).at(-1)?.message).toContain("Hello, Ada"));
  agent.release("turn");
  expect((await turnEnded(client, turn)).status).toBe("completed");

  await bridge.kill();
  client = await bridge.connect();
  await eventually(async () =>
    expect((await client.call(daemonMethods.status, {})).mattermost?.state).toBe("connected"),
  );
});
