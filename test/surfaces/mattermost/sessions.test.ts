import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { sessionMethods } from "../../../daemon/protocol/session-api";
import { preparedChat } from "../../support/mattermost/rig";

it("shows the machine's sessions to their owner alone, and only where the agent may work", async () => {
  const chat = await preparedChat({ mattermost: { allowed_users: ["ada", "bob"] } });
  const { server, bridge } = chat;
  const shop = join(bridge.paths.workspacesDir, "one", "shop");
  mkdirSync(shop, { recursive: true });
  chat.one.behave({
    capabilities: { copies: true, commands: true },
    ownSessions: [
      { id: "0-aaa111", title: "@all use sk-dummy0123456789abcdef", cwd: shop, updatedAt: 2 },
      { id: "0-bbb222", title: "My diary", cwd: bridge.home, updatedAt: 1 },
    ],
  });
  await chat.connect();
  expect(await chat.ask("!sessions")).toContain("mattermost.owner");

  chat.configure({ owner: "ada" });
  await bridge.stop();
  await chat.connect();
  for (const command of ["!sessions", "!sessions aaa111"]) {
    const posts = [
      server.dm(server.bob, command),
      server.post(server.ada, server.town, `@bridge ${command}`),
    ];
    for (const post of posts) await chat.answerTo(post, "only to their owner, in a direct message");
  }
  const list = await chat.ask("!sessions");
  expect(list).toMatch(/`!sessions aaa111` `.*all use \[redacted\]`/);
  expect(list).toContain("Left out: 1 session");
  expect(list).not.toContain("diary");
  expect(await chat.ask("!sessions bbb222")).toContain("agents.one.roots");
  expect(await chat.ask("!sessions ccc333")).toContain("None of your");
  expect(chat.one.journal("opened")).toEqual([]);

  const { stdout } = await bridge.cli(["sessions"]);
  expect(stdout).toMatch(/bbb222 .* \* +My diary/);
  await bridge.json(["sessions", "bbb222", "--thread", "diary", "--cwd", shop]);
  expect((await bridge.cli(["thread", "command", "diary"])).stdout).toContain("compact");
  await bridge.json(["thread", "command", "diary", "/compact", "keep", "dates"]);
  const [{ sessionId }] = chat.one.journal("opened");
  expect(chat.one.journal("turn")).toMatchObject([
    { sessionId, request: { command: "compact", prompt: "keep dates", session: { cwd: shop } } },
  ]);
});

it("posts the end of a long terminal session, and all of it as a file, without its keys", async () => {
  const chat = await preparedChat();
  chat.one.behave({ capabilities: { terminal: true } });
  const { server, client } = await chat.connect();
  const root = server.dm(server.ada, "Hello");
  await chat.answerTo(root, "Hello");
  const [, thread] = /thread open (\S+)`/.exec(await chat.ask("!terminal", root))!;
  const [{ sessionId }] = chat.one.journal("opened");
  const said = [
    "My key is sk-dummy0123456789abcdef",
    "Second",
    "Third",
    `${"long ".repeat(9000)}end`,
  ];
  writeFileSync(join(chat.one.dir, `said-${sessionId}`), said.join("\n"));
  const holder = { pid: process.pid, identity: "a process that has ended" };
  await client.call(sessionMethods.openTerminal, { thread, holder });

  const post = await chat.answerTo(root, "Back from the terminal, after 4 requests.");
  expect(post.message).toMatch(/terminal\.md[^]*Second[^]*long…?/);
  expect(server.filesOf(post)["terminal.md"]).toMatch(/My key is \[redacted\][^]*long end/);
});
