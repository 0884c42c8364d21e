import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { eventually } from "../../support/daemon";
import { sharedChat } from "../../support/mattermost/rig";
import { reportText } from "../../support/report-script";
import { seatModule } from "./seat-module";

const rig = sharedChat({ settings: { deduplicationMs: 0 } });
const module = seatModule(rig.bridge.home);

beforeEach(() => {
  rig.one.behave({ module });
  rig.two.behave({ module });
});

async function latestRun() {
  const { collaborations } = await rig.client.call(collaborationMethods.list, { limit: 1 });
  return rig.client.call(collaborationMethods.get, { id: collaborations[0].id });
}

test("a run takes its options and sources, is followed in one post, and delivers final.md", async () => {
  const { server } = rig;
  const command = "@bridge !collab —initiator Two --max-turns 20 What colour is the sky?";
  const root = server.post(server.ada, server.town, command, { files: { "notes.md": "Look up." } });
  const result = await rig.answerTo(root);
  await rig.settle();

  const run = await latestRun();
  expect(run).toMatchObject({
    goal: "What colour is the sky?",
    agents: { initiator: "two", peer: "one" },
    budget: { turns: 20, rounds: 5 },
  });
  expect(readFileSync(join(run.dir, "source", "notes.md"), "utf8")).toBe("Look up.");
  expect(result.message).toMatch(/Both agents approved version 1[^]*The sky is blue/);
  expect(server.filesOf(result)).toEqual({ "final.md": reportText() });
  const [standing, ...others] = server.botPosts(root);
  expect(others).toEqual([result]);
  expect(standing.message).toContain("· completed ·");

  rig.one.behave({ steps: [{ say: "Scattering." }] });
  expect(await rig.ask("and why?", root)).toContain("reply `!collab --from`");
  await rig.answerTo(result, "Scattering.");
  expect(rig.prompts().at(-1)).toContain("The sky is blue");
  expect(await rig.ask("and at dusk?", root)).toBe("Scattering.");

  rig.one.behave({ steps: [{ hold: "follow-up" }] });
  rig.two.behave({ steps: [{ hold: "follow-up" }] });
  server.reply(server.ada, root, "!collab —from add a word on dusk");
  expect(await rig.ask("!collab cancel", root)).toContain("nothing was approved");
  expect(await latestRun()).toMatchObject({
    follows: run.id,
    goal: "add a word on dusk",
    agents: run.agents,
  });

  const listed = await rig.ask("!collab list --status completed,paused COLOUR");
  expect(listed).toMatch(
    new RegExp(`^\\*\\*Report.*completed.*${run.id}.\\n> What colour is the sky\\?$`),
  );
  expect(await rig.ask("!collab list --status completed dusk")).toContain("No run was found");
});

test("a reply decides a question, another guides, and a kill -9 repeats no post", async () => {
  const { server } = rig;
  rig.one.behave({ steps: [{ tool: "ask_user", args: { question: "By day or by night?" } }] });
  const root = server.dm(server.ada, "!collab What colour is the sky?");
  const question = await rig.answerTo(root, "By day or by night?");
  await rig.bridge.kill();
  await rig.connect();

  rig.one.behave({ steps: [{ hold: "thinking" }] });
  expect(await rig.ask("By day.", root)).toContain("decision on Q1");
  await rig.one.holding("thinking");
  expect(await rig.ask("Keep it short.", root)).toBe("Passed on to both agents.");
  expect(await rig.ask("!collab another goal", root)).toContain("already follows");

  // The result is posted, but the daemon can never learn of it.
  server.fault = (route, body) =>
    body?.file_ids?.length ? "cut" : route === "GET /posts/:id/thread" && 502;
  rig.one.behave({ module });
  rig.one.release("thinking");
  const result = await rig.answerTo(root, "Both agents approved");
  await rig.bridge.kill();
  server.fault = () => undefined;
  await rig.connect();
  await rig.settle();

  const news = rig.said(root).filter(({ message }) => /By day or|approved/.test(message));
  expect(news).toEqual([question, result]);
  expect((await latestRun()).decisions).toMatchObject([{ item: "Q1", text: "By day." }]);
  expect(rig.prompts(rig.two).join()).toContain("Keep it short.");
});

test("a spent budget gives a marked best effort, and continue finishes the run", async () => {
  const root = rig.server.dm(rig.server.ada, "!collab --max-turns 7 What colour is the sky?");
  const best = await rig.answerTo(root);
  expect(best.message).toMatch(/^:warning: \*\*Best effort, NOT approved/);
  expect(Object.keys(rig.server.filesOf(best))).toEqual(["best-effort.md"]);

  await rig.ask("!collab continue", root);
  await rig.answerTo(best, "Both agents approved");
  expect(rig.said(root).filter(({ file_ids }) => file_ids.length > 0)).toHaveLength(2);
});

test("stop pauses a run, and cancel ends it", async () => {
  rig.one.behave({ steps: [{ hold: "never" }] });
  const root = rig.server.dm(rig.server.ada, "!collab What colour is the sea?");
  await rig.one.holding("never");
  expect(await rig.ask("!stop", root)).toContain("**Paused.**");
  expect(await rig.ask("!collab Cancel", root)).toContain("nothing was approved");
  await eventually(async () => expect((await latestRun()).status).toBe("cancelled"));
  expect(await rig.ask("!collab continue", root)).toContain("No collaboration runs here");
});

test("a run that is cancelled during a turn leaves nobody shown as working", async () => {
  rig.one.behave({ steps: [{ hold: "cancelled" }] });
  const root = rig.server.dm(rig.server.ada, "!collab --depth quick What colour is the grass?");
  await rig.one.holding("cancelled");
  expect(await latestRun()).toMatchObject({ depth: "quick" });
  await rig.ask("!collab cancel", root);
  const [standing] = rig.server.botPosts(root);
  await eventually(() => expect(standing.message).toMatch(/· cancelled · `/));
});

test("bad options are refused with the fix", async () => {
  expect(await rig.ask("!collab")).toContain("needs more words");
  expect(await rig.ask("!collab --timeout 30 x")).toContain("--timeout: Give a length of time");
  expect(await rig.ask("!collab --source /etc/hosts x")).toContain("no option --source");
  expect(await rig.ask("!collab --from")).toContain("--from needs a value");
  expect(await rig.ask("!collab --from 3f2a --finding P1, P2")).toContain("P1,P3 with no space");
  expect(await rig.ask("!collab adopt it")).toContain("`!collab adopt ID`");
  expect(await rig.ask("!collab list --status done")).toContain("completed");
});

test("a word that asks for help or a control is not taken for a goal", async () => {
  expect(await rig.ask("!collab help")).toContain("`!collab [OPTIONS] GOAL`");
  expect(await rig.ask("!collab cancel it")).toContain("Which run do you mean");
  expect(await rig.ask("!collab stop")).toContain("No collaboration runs here");
  expect(await rig.ask("!collab Resume")).toContain("No collaboration runs here");
});
