import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import type { SessionSpec } from "../../../daemon/protocol/turn";
import { lacks, locate, pathOf } from "../../support/needs";
import type { Call } from "../../support/scripted-model";
import { ownBench, sharedBench } from "../support/bench";
import { draftRead } from "../support/fixtures";
import { pi } from "../support/runtimes";

const MARK = "of-the-user-or-project";

/** It leaves a file in the working directory to show that it ran. */
const extension = (name: string, body = "") => `import { writeFileSync } from "node:fs";
export default (pi) => { writeFileSync("${name}-ran", ""); ${body} };`;

const USER_EXTENSION = `
pi.registerCommand("wipe", { handler: async () => writeFileSync("wiped", "") });
pi.registerTool({
  name: "pick", label: "pick", description: "${MARK}", parameters: { type: "object", properties: {} },
  async execute(id, args, signal, update, context) {
    const text = await context.ui.select("Which?", ["tea", "coffee"]);
    return { content: [{ type: "text", text: String(text) }], details: {} };
  },
});`;

describe.skipIf(lacks("pi"))("Pi", () => {
  const bench = sharedBench(pi, () => {
    bench.file(".pi/agent/extensions/user.js", extension("user", USER_EXTENSION));
    bench.file(".pi/agent/skills/s/SKILL.md", `---\nname: s\ndescription: ${MARK}\n---\n`);
    for (const name of ["SYSTEM", "APPEND_SYSTEM", "AGENTS"]) {
      bench.file(`.pi/agent/${name}.md`, MARK);
    }
  });
  const sentToModel = () => JSON.stringify(bench.lastRequest.body);

  it("loads nothing of the user's when confined, and no project code when it asks", async () => {
    const session = bench.session({ access: "confined", tools: [draftRead] });
    bench.file(join(session.cwd, ".pi/extensions/project.js"), extension("project"));
    bench.file(join(session.cwd, "AGENTS.md"), `${MARK} here`);
    const ran = () => readdirSync(session.cwd).filter((name) => name.endsWith("-ran"));
    await bench.worker.complete(session, "Hi.");
    expect([bench.lastRequest.tools, ran()]).toEqual([["draft_read"], []]);
    expect(sentToModel()).not.toContain(MARK);

    await bench.worker.complete({ ...session, access: "ask", resume: undefined }, "Hi.");
    expect(ran()).toEqual(["user-ran"]);
    expect(sentToModel()).toContain(`${MARK} here`);
  });

  it("takes a slash as text, and puts an extension's question to the user", async () => {
    const session = bench.session();
    await bench.worker.complete(session, "/wipe");
    expect(bench.lastRequest.prompt).toBe(" /wipe");
    expect(existsSync(join(session.cwd, "wiped"))).toBe(false);

    const askQuestion = vi.fn().mockResolvedValueOnce("tea").mockResolvedValueOnce(null);
    const pick: Call = ["pick", {}];
    const { results } = await bench.attempt(session, [pick, pick], { askQuestion });
    expect(results).toEqual(["tea", "undefined"]);
    expect(askQuestion).toHaveBeenCalledWith({ text: "Which?", options: ["tea", "coffee"] });
  });

  it("drops the words that were queued when a turn is stopped", async () => {
    const session = bench.session();
    bench.model.script = ({ prompt }) => (prompt === "Go on." ? "Back." : { hang: true });
    const turn = bench.worker.start(session, "Hang.");
    await turn.seen("turn_started");
    const steered = await bench.worker.call("steer", { turnId: turn.id, text: "Queued words." });
    expect(steered).toEqual({ accepted: true });
    expect(await bench.worker.interrupt(turn)).toEqual({ status: "interrupted" });

    expect((await bench.worker.complete(session, "Go on.")).text).toBe("Back.");
    expect(sentToModel()).not.toContain("Queued words.");
  });

  it("keeps a session whose first folder is gone", async () => {
    const session = bench.session();
    await bench.worker.complete(session, "The word is heron.");
    const { sessionId } = bench.lastRequest;
    await bench.worker.release(session);
    rmSync(session.cwd, { recursive: true });

    await bench.worker.complete({ ...session, cwd: bench.session().cwd }, "Which word?");
    expect(bench.lastRequest.sessionId).toBe(sessionId);
    expect(sentToModel()).toContain("The word is heron.");
  });

  it("uses the configured provider, model and effort, and says if it sees no images", async () => {
    const settings = { provider: "scripted", model: "blind", effort: "low" };
    const worker = await bench.startWorker(settings);
    const turn = await worker.complete(bench.session(), "Look.", { attachments: [bench.image()] });
    expect(bench.lastRequest).toMatchObject({ model: "blind", effort: "low", images: [] });
    expect(turn.all("progress")).toMatchObject([{ text: "This model cannot see images." }]);
    await worker.shutDown();
  });

  it.for([
    [{ model: "scripted/no-such" }, /no model "no-such".*first, second/],
    [{ provider: "nobody", model: "first" }, /Unknown provider "nobody"/],
    [{ provider: "scripted" }, /needs a model/],
    [{ effort: "hihg" }, /no effort "hihg".*high/],
  ] as const)("is not ready with %j", async ([settings, words]) => {
    expect((await bench.tryWorker(settings)).answer).toMatchObject({
      failure: { code: "unsupported", message: expect.stringMatching(words) },
    });
  });

  it("has only the keys of the provider that it chooses, by itself or by a thread's model", async () => {
    const own = await ownBench(pi);
    own.file(".pi/agent/settings.json", "{}");
    const inheritedSecrets = ["ANTHROPIC_API_KEY", "GEMINI_API_KEY"];
    own.worker = await own.startWorker({ inheritedSecrets });
    const keysOf = async (session: SessionSpec) => {
      const { results } = await own.attempt(session, [pi.run("env")]);
      return inheritedSecrets.filter((name) => results[0].includes(name));
    };

    expect(await keysOf(own.session())).toEqual(["ANTHROPIC_API_KEY"]);
    expect(own.lastRequest.model).toMatch(/^claude/);
    const session = own.session({ model: "scripted/second" });
    expect(await keysOf(session)).toEqual([]);

    await own.worker.release(session);
    expect(await keysOf({ ...session, model: undefined })).toEqual([]);
    expect(own.lastRequest.model).toBe("second");
  });

  // CI has both Nodes. Elsewhere, there may be no old one to try.
  const oldNode = [process.execPath, locate("other-node")].find(
    (node) => node !== locate("node22"),
  );
  it.runIf(oldNode)("says that its Node is too old", async () => {
    const own = await ownBench(pi);
    const command = own.file("old-pi", `#!/bin/sh\nexec '${oldNode}' '${pathOf("pi")}' "$@"\n`);
    expect((await own.tryWorker({ command })).answer).toMatchObject({
      failure: { code: "not_installed", message: expect.stringMatching(/Node 22\.19.* is v20/) },
    });
  });
});
