import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { eventually } from "../../support/daemon";
import { sharedChat } from "../../support/mattermost/rig";
import { script, type Step } from "../../support/scripted-worker";

const rig = sharedChat();
const REPORT = script({ report: true });

describe("commands", () => {
  test("help lists them, and a typo starts no agent", async () => {
    const help = await rig.ask("!help");
    for (const name of "status reload agent model cwd new stop steer retry goal collab".split(
      " ",
    )) {
      expect(help).toContain(`\`!${name}`);
    }
    expect(await rig.ask("!relaod one")).toContain('Did you mean "reload"?');
    expect(await rig.ask("!stop")).toContain("No agent has worked in this thread");
    expect(rig.prompts()).toEqual([]);
  });

  test("agent, model and cwd hold for the thread, and new forgets the session", async () => {
    const root = rig.server.dm(rig.server.ada, "!agent Two");
    expect((await rig.answerTo(root)).message).toContain("talks to **two**");
    const folder = join(rig.bridge.paths.workspacesDir, "two", "my app");
    mkdirSync(folder);
    await rig.ask("!model big", root);
    await rig.ask("!cwd “my app”", root);
    expect(await rig.ask("!cwd /", root)).toContain("two may not work in /");
    expect(await rig.ask("!agent three", root)).toContain(":warning:");

    await rig.ask("remember this", root);
    rig.two.behave({ steps: [{ say: "ok" }] });
    await rig.ask("same session", root);
    await rig.ask("!new another subject", root);
    const [first, second, third] = rig.two.journal("turn");
    expect(first.request.session).toMatchObject({ model: "big", cwd: folder });
    expect(second.key).toBe(first.key);
    expect(third.key).not.toBe(first.key);
    expect(third.prompt).toBe("another subject");
  });

  test("steer, status and stop do not wait behind a running turn", async () => {
    const { server } = rig;
    const root = server.dm(server.ada, script({ hold: "long" }));
    await rig.one.holding("long");
    server.reply(server.ada, root, "a queued turn");
    server.reply(server.ada, root, "!steer be brief");
    await rig.one.waitFor("steered", { text: "be brief" });
    expect(await rig.ask("!status", root)).toMatch(
      /running, with 1 turn waiting[^]*1 turn running/,
    );

    const stop = server.reply(server.ada, root, "!stop");
    await rig.answerTo(stop, "Dropped 1 waiting turn");
    await rig.answerTo(stop, "was stopped");
    expect(rig.prompts()).not.toContain("a queued turn");
  });

  test("reload works in a channel without a mention, and lets a running turn finish", async () => {
    const { server } = rig;
    const running = server.dm(server.ada, script({ hold: "old" }, { say: "Finished." }));
    const { generation } = await rig.one.holding("old");
    const reload = server.post(server.ada, server.town, "!reload one");
    expect((await rig.answerTo(reload)).message).toContain(`generation ${generation} finishing`);
    rig.one.release("old");
    await rig.answerTo(running, "Finished.");
    await rig.ask(`!new ${REPORT}`);
    expect(rig.one.journal("turn").at(-1)!.generation).toBe(generation + 1);

    server.reply(server.ada, reload, "a remark to a colleague");
    await rig.settle();
    expect(rig.prompts()).not.toContain("a remark to a colleague");
  });

  test("goal passes its budget on, and an agent without goals refuses", async () => {
    await rig.ask("!goal —budget 5,000 make it pass");
    const { request } = rig.one.journal("turn").at(-1)!;
    expect(request).toMatchObject({ prompt: "make it pass", goal: { tokenBudget: 5000 } });
    rig.one.behave({ capabilities: { goals: false } });
    await rig.ask("!reload one");
    expect(await rig.ask("!goal make it pass")).toContain("cannot pursue a goal");
  });
});

describe("a permission request", () => {
  const MAKE: Step = { permission: { detail: "make clean", cwd: "/code/shop" } };

  async function asked(...steps: Step[]) {
    const root = rig.server.dm(rig.server.ada, script(...steps));
    return { root, request: await rig.answerTo(root, " asks") };
  }

  test("shows the command, folder and deadline, and only an allowed person's reaction counts", async () => {
    const { server } = rig;
    const root = server.post(server.ada, server.town, `@bridge ${script(MAKE)}`);
    const request = await rig.answerTo(root);
    expect(request.message).toMatch(
      /```\nmake clean\n```[^]*`\/code\/shop`[^]*by \d\d:\d\d.*\(in (10m|9m)/,
    );
    await eventually(() => expect(server.reactions.get(request.id)).toHaveLength(4));

    server.reactTo(server.bob, request, "white_check_mark");
    server.reply(server.bob, root, "yes");
    server.reply(server.ada, root, "yes", { props: { from_webhook: "true" } });
    server.reactTo(server.ada, request, "x");
    expect((await rig.answerTo(request)).message).toBe("denied");
    await eventually(() => expect(request.message).toContain("**Declined.**"));
  });

  test("is answered by a reply, and always lasts for the thread", async () => {
    const { root } = await asked(MAKE, { say: " " }, MAKE);
    expect(await rig.ask("Always", root)).toBe("allowed allowed");
  });

  test("is declined with the words of a no", async () => {
    const { root } = await asked(MAKE, { hold: "declined" });
    rig.server.reply(rig.server.ada, root, "No, use pnpm instead");
    await eventually(() =>
      expect(rig.one.journal("steered").at(-1)).toMatchObject({ text: "No, use pnpm instead" }),
    );
    rig.one.release("declined");
    await rig.answerTo(root, "denied");
  });

  test("is not answered by a sentence, nor by a yes that was written before it", async () => {
    const { server } = rig;
    const { root, request } = await asked(MAKE);
    server.reply(server.ada, root, "yes", { create_at: request.create_at - 1 });
    expect(await rig.ask("yes, but not that folder", root)).toContain("still waits");
    server.reply(server.ada, root, "no");
    await rig.answerTo(request, "denied");
  });

  test("is answered by a reaction that came while the socket was down", async () => {
    const { request } = await asked(MAKE);
    rig.server.hub.drop({ restart: true });
    rig.server.reactTo(rig.server.ada, request, "+1");
    expect((await rig.answerTo(request)).message).toBe("allowed");
  });

  test("beside old posts that wait, takes no bare yes, and its turn can still be stopped", async () => {
    const { server } = rig;
    const root = server.dm(server.ada, script({ hold: "asleep" }, MAKE));
    await rig.one.holding("asleep");
    server.reply(server.ada, root, "stale", { create_at: Date.now() - 2 * 3_600_000 });
    await rig.answerTo(root, "Run it now");
    rig.one.release("asleep");
    await rig.answerTo(root, "asks for permission");

    expect(await rig.ask("yes", root)).toContain("React to the one that you mean");
    expect(await rig.ask("!stop", root)).toContain("was stopped");
    expect(rig.prompts()).not.toContain("stale");
    expect(await rig.ask("yes", root)).toContain("stale");
  });

  test("that is long comes whole as a file", async () => {
    const detail = `${"echo a; ".repeat(500)}rm -r b`;
    const { root, request } = await asked({ permission: { detail } });
    expect(rig.server.filesOf(request)).toEqual({ "request.txt": detail });
    expect(await rig.ask("no", root)).toBe("denied");
  });

  test("a question is answered by an option's number", async () => {
    const { root, request } = await asked({ question: "Which one?", options: ["red", "blue"] });
    expect(request.message).toContain("1. red\n2. blue");
    expect(await rig.ask("2", root)).toBe("blue");
  });
});
