import { once } from "node:events";
import { createServer } from "node:net";
import { beforeAll, expect, test } from "vitest";
import { eventually } from "../../support/daemon";
import { sharedChat } from "../../support/mattermost/rig";
import { script } from "../../support/scripted-worker";

const rig = sharedChat();
let url: string;
let env: Record<string, string>;

const register = (options = { env }) =>
  rig.bridge.cli(["mattermost", "register-commands"], options);
const slash = async (line: string, user = rig.server.ada, root?: any) =>
  (await rig.server.slash(user, rig.server.town, line, root)).text;

beforeAll(async () => {
  env = { MATTERMOST_ADMIN_TOKEN: rig.server.addUser("admin", { admin: true }).token };
  expect((await register()).stderr).toContain("Set mattermost.slash_commands.url");

  const occupant = createServer().listen(0, "127.0.0.1");
  await once(occupant, "listening");
  const { port } = occupant.address() as { port: number };
  url = `http://127.0.0.1:${port}/`;
  rig.configure({ slash_commands: { url, port } });
  expect((await register({ env: {} })).stderr).toContain("MATTERMOST_ADMIN_TOKEN");
  await rig.reports("Slash commands cannot arrive");
  await once(occupant.close(), "close");
  expect((await register()).stdout).toContain("Registered /reload in acme.");
});

test("registering again keeps the commands, and never takes another integration's", async () => {
  const [bridge, reload] = structuredClone(rig.server.commands);
  expect((await register()).exitCode).toBe(0);
  expect(rig.server.commands).toEqual([bridge, reload]);

  rig.server.commands[1] = { ...reload, id: "y".repeat(26), url: `${url}another` };
  expect((await register()).stderr).toContain("/reload in acme belongs to another integration");
  rig.server.commands[1] = reload;
});

test("/reload and /bridge answer their sender", async () => {
  expect(await slash("/reload one")).toContain("**one**: generation 1");
  expect(await slash("/bridge")).toContain("`!collab");
  expect(await slash("/bridge stauts")).toContain('Did you mean "status"?');
  expect(await slash("/bridge stop")).toContain("as a reply");
});

test("a command that needs a thread opens one, and one in a thread acts on it", async () => {
  const { server } = rig;
  await slash("/bridge agent two");
  const root = server.botPosts().at(-1)!;
  expect(root).toMatchObject({ root_id: "", message: "**ada** ran `/bridge agent two`" });
  server.reply(server.ada, root, script({ hold: "slash" }));
  await rig.two.holding("slash");
  await slash("/bridge stop", server.ada, root);
  await rig.answerTo(root, "was stopped");
});

test("in the main box of a direct message, a command reaches its conversation", async () => {
  const { server } = rig;
  const root = server.dm(server.ada, script({ hold: "direct" }));
  const direct = server.channels.find(({ id }) => id === root.channel_id)!;
  await rig.one.holding("direct");
  await server.slash(server.ada, direct, "/bridge stop");
  await rig.answerTo(root, "was stopped");
  await server.slash(server.ada, direct, "/bridge agent two");
  expect(await rig.ask("!agent")).toContain("**two**");
  await server.slash(server.ada, direct, "/bridge new");
  expect(await rig.ask("!agent")).toContain("**one**");
  expect(await rig.ask("!agent", root)).toContain("**two**");
});

test("someone who is not allowed, a wrong token and a wrong request do nothing", async () => {
  const { server } = rig;
  const started = rig.one.journal("started").length;
  expect(await slash("/reload one", server.bob)).toContain("not among the people");
  const fields = { user_id: server.ada.id, channel_id: server.town.id, text: "one" };
  const { token } = server.commands[1];
  const statusOf = async (form: object) =>
    (await fetch(url, { method: "POST", body: new URLSearchParams({ ...fields, ...form }) }))
      .status;
  expect(await statusOf({})).toBe(401);
  expect(await statusOf({ token: server.bot.token })).toBe(401);
  expect(await statusOf({ token, channel_id: "../users/me" })).toBe(400);
  expect((await fetch(url)).status).toBe(405);
  expect(rig.one.journal("started")).toHaveLength(started);
  await eventually(async () => expect((await rig.status()).problems).toEqual([]));
});
