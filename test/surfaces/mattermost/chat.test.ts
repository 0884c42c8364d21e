import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { eventually } from "../../support/daemon";
import { sharedChat } from "../../support/mattermost/rig";
import { script } from "../../support/scripted-worker";

const rig = sharedChat({
  settings: { subpath: "/chat", maxPostSize: 4000 },
  mattermost: { channels: { "~Research": "two" } },
});

describe("a turn", () => {
  test("is acknowledged, streams into one silent post, and ends as a new post", async () => {
    const { server } = rig;
    const pieces = Array.from({ length: 200 }, (_, index) => ` w${index}`);
    const steps = script(
      { say: "First words." },
      { hold: "first" },
      { emit: { type: "progress", kind: "tool", text: "npm test" } },
      { say: pieces },
      { hold: "second" },
    );
    const root = server.dm(server.ada, steps);
    const working = await eventually(() => {
      expect(server.reactions.get(root.id)).toMatchObject([{ emoji_name: "eyes" }]);
      expect(server.botPosts(root)[0].message).toContain("First words.");
      return server.botPosts(root)[0];
    });
    rig.one.release("first");
    await eventually(() => expect(working.message).toMatch(/`npm test`[^]*w199/));
    expect(rig.said(root)).toEqual([]);
    rig.one.release("second");

    const answer = await rig.answerTo(root);
    expect(answer.message).toBe(`First words.${pieces.join("")}`);
    await eventually(() => expect(working.message).toMatch(/^_one worked for/));
    expect(server.botPosts(root)).toEqual([working, answer]);
    expect(server.versions.get(working.id)!.length).toBeLessThan(10);
  });

  test("goes to the agent of its channel, and later replies need no mention", async () => {
    const { server } = rig;
    const research = server.addChannel("research", [server.bot, server.ada]);
    const root = server.post(server.ada, research, "@Bridge: why is the sky blue?");
    await rig.answerTo(root);
    await rig.ask("and at night?", root);
    expect(rig.prompts(rig.two)).toEqual(["why is the sky blue?", "and at night?"]);
  });

  test("asked inside a thread answers under its root, in one session, with the thread as context", async () => {
    const { server } = rig;
    const root = server.post(server.bob, server.town, "The build is red.");
    server.reply(server.ada, root, "Since when?");
    await rig.answerTo(server.reply(server.ada, root, "what do you think, @bridge?"));
    await rig.ask("go on", root);

    const [first, second] = rig.one.journal("turn").slice(-2);
    expect(first.prompt).toContain('{"from":"bob","text":"The build is red."}\n{"from":"ada"');
    expect(second).toMatchObject({ prompt: "go on", key: first.key });
  });

  test("that fails says why, and !retry runs it again", async () => {
    rig.one.behave({ steps: [{ fail: "model_error", message: "The model is overloaded." }] });
    const root = rig.server.dm(rig.server.ada, "try this");
    expect((await rig.answerTo(root)).message).toMatch(/could not finish[^]*overloaded[^]*!retry/);
    rig.one.behave({ steps: [{ say: "Better now." }] });
    expect(await rig.ask("!retry", root)).toBe("Better now.");
    rig.one.behave({});
  });

  test("four posts at once run in order", async () => {
    const { server } = rig;
    const root = server.dm(server.ada, "n1");
    for (const text of ["n2", "n3", "n4"]) server.reply(server.ada, root, text);
    await rig.answerTo(root, "n4");
    expect(rig.said(root).map(({ message }) => /n\d/.exec(message)![0])).toEqual([
      "n1",
      "n2",
      "n3",
      "n4",
    ]);
  });
});

describe("a post", () => {
  const edit = (post: { id: string }, message: string) =>
    rig.server.patchPost(rig.server.ada, post.id, { message });

  test("that waits is replaced by its edit or withdrawn, and one that runs offers !stop", async () => {
    const { server } = rig;
    const root = server.dm(server.ada, script({ hold: "edits" }));
    await rig.one.holding("edits");
    const before = rig.prompts().length;
    const [wrong, regretted] = ["deploy to production", "drop the table", "then report"].map(
      (text) => server.reply(server.ada, root, text),
    );
    await rig.ask("!status", root);
    edit(wrong, "deploy to staging");
    server.deletePost(server.ada, regretted.id);
    edit(root, "something else");
    await rig.answerTo(root, "before your edit. Send the correction as a new post. Reply `!stop`");
    rig.one.release("edits");
    await rig.answerTo(root, "then report");
    expect(rig.prompts().slice(before)).toEqual(["deploy to staging", "then report"]);
  });

  test("to another person is only context, until a mention of the bot is edited in", async () => {
    const { server } = rig;
    const root = server.post(server.ada, server.town, "@bridge hello");
    await rig.answerTo(root);
    const before = rig.prompts().length;
    server.reply(server.ada, root, "@bob should we revert this?");
    await rig.ask("@Override is missing", root);
    const late = server.reply(server.ada, root, "@bob is it fixed?");
    await rig.ask("!status", root);
    edit(late, "@bridge is it fixed?");
    await rig.answerTo(late, "is it fixed?");

    expect(rig.prompts().slice(before)).toEqual([
      expect.stringMatching(
        /^Earlier posts[^]*"@bob should we revert[^]*\n\n@Override is missing$/,
      ),
      "is it fixed?",
    ]);
  });
});

describe("a long answer", () => {
  const codeOf = (count: number) =>
    Array.from({ length: count }, (_, n) => `const line${n} = "😀";`);

  async function answerWith(text: string) {
    rig.one.behave({ steps: [{ say: text }] });
    const root = rig.server.dm(rig.server.ada, "write it");
    await rig.answerTo(root);
    rig.one.behave({});
    await rig.settle();
    return rig.said(root);
  }

  test("with a code block of twice the limit is split, with balanced fences and nothing lost", async () => {
    const lines = codeOf(400);
    const parts = (await answerWith(`\`\`\`js\n${lines.join("\n")}\n\`\`\``)).map(
      (post) => post.message,
    );
    expect(parts).toHaveLength(3);
    expect(parts.flatMap((part) => /^```js\n([^]*)\n```\n?$/.exec(part)![1].split("\n"))).toEqual(
      lines,
    );
  });

  test("becomes a file when it would take more than four posts", async () => {
    const text = codeOf(2000).join("\n\n");
    const [post, ...others] = await answerWith(text);
    expect(others).toEqual([]);
    expect(post.message).toMatch(/^const line0[^]*message\.md/);
    expect(rig.server.filesOf(post)).toEqual({ "message.md": text });
  });

  test("is posted in full if the server takes no files", async () => {
    rig.server.settings.attachments = false;
    const posts = await answerWith(codeOf(1000).join("\n\n"));
    rig.server.settings.attachments = true;
    expect(posts.flatMap(({ message }) => message.match(/const .*/g) ?? [])).toEqual(codeOf(1000));
  });
});

describe("files", () => {
  test("a post with a file and no text reaches the agent, whatever the file is named", async () => {
    const files = { "../../../../escape.txt": "one", "..\\..\\notes.txt": "two" };
    await rig.answerTo(rig.server.dm(rig.server.ada, "", { files }));
    const { attachments } = rig.one.journal("turn").at(-1)!.request;
    expect(attachments.map(({ name }) => name)).toEqual(["escape.txt", "notes.txt"]);
    expect(attachments.map(({ path }) => readFileSync(path, "utf8"))).toEqual(["one", "two"]);
    expect(dirname(attachments[0].path)).toContain(rig.bridge.paths.attachmentsDir);
  });

  test("one that comes with a command or an answer reaches the agent, or is said not to", async () => {
    const { server } = rig;
    const files = { "shot.txt": "red" };
    const root = server.dm(server.ada, script({ question: "Which one?" }));
    await rig.answerTo(root, "Which one?");
    for (const text of ["!status", "This one"]) {
      await rig.answerTo(server.reply(server.ada, root, text, { files }), "was not passed on");
    }
    for (const text of ["!steer like this", "!new"]) {
      const before = rig.one.journal("turn").length;
      server.reply(server.ada, root, text, { files });
      await eventually(() =>
        expect(JSON.stringify(rig.one.journal("turn")[before].request)).toContain("shot.txt"),
      );
    }
  });

  test("twelve artifacts come out over two posts", async () => {
    const steps = Array.from({ length: 12 }, (_, n) => ({
      artifact: `f${n}.txt`,
      content: `c${n}`,
    }));
    const root = rig.server.dm(rig.server.ada, script(...steps, { say: "Here." }));
    await rig.answerTo(root);
    await rig.settle();
    const files = Object.assign({}, ...rig.said(root).map((post) => rig.server.filesOf(post)));
    expect(rig.said(root)).toHaveLength(2);
    expect(files).toEqual(Object.fromEntries(steps.map((step) => [step.artifact, step.content])));
  });

  test.each([413, "reset"] as const)(
    "an upload that meets %s is said, and the text still arrives",
    async (fault) => {
      rig.server.fault = (route) => route === "POST /files" && fault;
      const name = `big-${fault}.bin`;
      const root = rig.server.dm(
        rig.server.ada,
        script({ artifact: name, content: "x" }, { say: "Made it." }),
      );
      const note = await rig.answerTo(root, "could not be attached");
      rig.server.fault = () => undefined;
      expect(rig.said(root).map(({ message }) => message)).toEqual(["Made it.", note.message]);
      expect(note.message).toContain(rig.bridge.paths.threadFilesDir);
      await rig.reports(`${name}\` could not be attached`);
    },
  );

  test("a download that fails for !new is not taken for a crash", async () => {
    const { server } = rig;
    server.fault = (route) => route === "GET /files/:id" && 502;
    const post = server.dm(server.ada, "!new read it", { files: { "a.txt": "a" } });
    const { message } = await rig.answerTo(post);
    server.fault = () => undefined;
    expect(message).toMatch(/Nothing was run.*Send it again/);
  });

  test("an attachment that is gone is said, and nothing runs", async () => {
    const post = rig.server.dm(rig.server.ada, "read the lost file", { files: { "a.txt": "a" } });
    rig.server.files.delete(post.file_ids[0]);
    expect((await rig.answerTo(post)).message).toContain("could not be fetched");
    expect(rig.prompts()).not.toContain("read the lost file");
  });
});
