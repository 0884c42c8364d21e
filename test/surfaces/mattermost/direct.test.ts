import { expect, test } from "vitest";
import { eventually } from "../../support/daemon";
import { sharedChat } from "../../support/mattermost/rig";
import { script } from "../../support/scripted-worker";

const rig = sharedChat();
const say = (text: string, files?: Record<string, string | Buffer>) =>
  rig.server.dm(rig.server.ada, text, { files });
const edit = ({ id }: { id: string }, message: string) =>
  rig.server.patchPost(rig.server.ada, id, { message });

test("the main box is one conversation, in order, until !new", async () => {
  const posts = [say("m1", { "a.txt": "Slow to fetch." }), say("m2"), say("m3")];
  await rig.answerTo(posts[2], "m3");
  await rig.ask("!new m4");
  await rig.ask("m5");
  await rig.ask("m6", posts[0]);

  const turns = rig.one.journal("turn").slice(-6);
  expect(turns.map(({ prompt }) => prompt)).toEqual(["m1", "m2", "m3", "m4", "m5", "m6"]);
  const isFirstSession = turns.map(({ key }) => key === turns[0].key);
  expect(isFirstSession).toEqual([true, true, true, false, false, true]);
  expect(turns[4].key).toBe(turns[3].key);
});

test("a yes and !stop in the main box reach the turn, but not that of another conversation", async () => {
  const other = say(script({ permission: { detail: "rm -r other" } }));
  await rig.answerTo(other, "asks");
  await rig.ask("!new");
  const root = say(script({ permission: { detail: "make" } }, { hold: "allowed" }));
  const request = await rig.answerTo(root, "asks");
  say("Yes");
  await eventually(() => expect(request.message).toContain("Allowed once."));
  await rig.one.holding("allowed");
  say("! Stop.");
  await rig.answerTo(root, "was stopped");
  expect(await rig.ask("no", other)).toBe("denied");
});

test("deleting one post of the main box withdraws only its turn", async () => {
  const root = say(script({ hold: "first" }, { say: "Done." }));
  await rig.one.holding("first");
  const [regretted, kept] = [say("drop the table"), say("then report")];
  await rig.ask("!status");
  rig.server.deletePost(rig.server.ada, regretted.id);
  await rig.reports(regretted.id);
  rig.one.release("first");
  await rig.answerTo(root, "Done.");
  await rig.answerTo(kept, "then report");
  expect(rig.prompts()).not.toContain("drop the table");
});

test("a post that is deleted after it has started is offered !stop", async () => {
  const root = say("hello");
  await rig.answerTo(root);
  const started = rig.server.reply(rig.server.ada, root, script({ hold: "started" }));
  await rig.one.holding("started");
  rig.server.deletePost(rig.server.ada, started.id);
  await rig.answerTo(started, "had already started. Reply `!stop`");
  expect(await rig.ask("!stop", root)).toContain("was stopped");
});

test("edits and deletions made while no daemon runs come before the waiting turns", async () => {
  const root = say(script({ hold: "outage" }));
  await rig.one.holding("outage");
  const [regretted, wrong, last] = ["drop it", "to production", "report"].map((text) =>
    rig.server.reply(rig.server.ada, root, text),
  );
  await rig.ask("!status", root);
  const before = rig.prompts().length;
  await rig.bridge.kill();
  rig.server.deletePost(rig.server.ada, regretted.id);
  edit(wrong, "to staging");
  await rig.connect();
  await rig.answerTo(last, "report");
  const asked = rig.prompts().slice(before);
  expect(asked.map((prompt) => prompt.split("\n").at(-1))).toEqual(["to staging", "report"]);
});

test("an edit of a running post is told of once, however often it is found", async () => {
  const root = say(script({ hold: "edited" }, { say: "Done." }));
  await rig.one.holding("edited");
  rig.server.hub.drop({ restart: true });
  edit(root, "something else");
  await rig.answerTo(root, "before your edit");
  rig.server.hub.drop({ restart: true });
  await rig.ask("!status", root);
  rig.one.release("edited");
  await rig.answerTo(root, "Done.");
  expect(rig.said(root).filter(({ message }) => message.includes("your edit"))).toHaveLength(1);
});

test("a recording, a HEIC and a large screenshot are said to reach the agent only as a path", async () => {
  const large = Buffer.alloc(4_000_000);
  const files = { "a.m4a": "x", "b.heic": "x", "c.png": large, "d.png": "x", "e.ts": "x" };
  const { message } = await rig.answerTo(say("look", files));
  expect(message.match(/(?<=only the path of ")[\w.]+/g)).toEqual(["a.m4a", "b.heic", "c.png"]);
});

test("!access lowers waiting and later turns, and cannot pass the config", async () => {
  const root = say(script({ hold: "access" }));
  await rig.one.holding("access");
  const waiting = say(script({ report: true }));
  expect(await rig.ask("!access full")).toContain("can lower but not raise");
  expect(await rig.ask("!access Read only.")).toMatch(/`read-only` access[^]*keeps `ask`/);
  rig.one.release("access");
  await rig.answerTo(root);
  await rig.answerTo(waiting);
  await rig.ask("later");
  expect(await rig.ask("!access default")).toContain("has `ask` access");
  await rig.ask("last");
  const levels = rig.one.journal("turn").map(({ request }) => request.session.access);
  expect(levels.slice(-3)).toEqual(["read-only", "read-only", "ask"]);
});

test("a request to edit shows its diff, and a yes for the turn ends with it", async () => {
  const editOf = (detail: string, diff: string) => ({
    permission: { action: detail, detail, diff, covers: "edits" },
  });
  const root = say(script(editOf("a.js", "-old\n+new\n"), editOf("b.js", "+more\n")));
  expect((await rig.answerTo(root)).message).toContain("```diff\n-old\n+new\n```");
  expect(await rig.ask("turn", root)).toBe("allowedallowed");

  const secret = await rig.ask(script(editOf(".env", "-KEY=dummy-value\n")), root);
  expect(secret).toContain("may hold a secret");
  expect(secret).not.toContain("dummy-value");
  const long = "+line\n".repeat(1000);
  await rig.ask("no", root);
  const request = await rig.answerTo(say(script(editOf("c.js", long))));
  expect(rig.server.filesOf(request)).toEqual({ "request.diff": long });
  await rig.ask("no", request);
});

test("a run that is started in the main box is told of an edit, and stopped from there", async () => {
  rig.one.behave({ steps: [{ hold: "seat" }] });
  rig.two.behave({ steps: [{ hold: "seat" }] });
  const root = say("!collab Why does our --web flag fail in production?");
  await eventually(() => expect(rig.prompts().at(-1)).toContain("our --web flag fail"));
  edit(root, "!collab Why does our --web flag fail in staging?");
  await rig.answerTo(root, "before your edit");
  expect(await rig.ask("I meant staging")).toBe("Passed on to both agents.");
  expect(await rig.ask("!stop")).toMatch(/paused/i);
  say("!collab cancel");
  await eventually(() => expect(rig.said(root).at(-1)!.message).toMatch(/cancelled/i));
  for (const agent of [rig.one, rig.two]) agent.behave({});
});

test("a short report arrives too, if the last message only points to it", async () => {
  const text = (itemId: string, delta: string) => ({
    emit: { type: "text" as const, itemId, delta },
  });
  const report = text("report", "The bug is in line 7.");
  expect(await rig.ask(script(report, { say: "See above." }))).toBe(
    "The bug is in line 7.\n\nSee above.",
  );
  expect(await rig.ask(script(text("remark", "Let me look."), { say: "Fixed." }))).toBe("Fixed.");
  const warning = text("warning", "I had to delete your migration.");
  expect(await rig.ask(script(warning, { say: "Fixed." }))).toContain("your migration");
});
