import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { MAX_FILES_PER_TURN } from "../../daemon/protocol/conversation-api";
import { isInside } from "../../daemon/host/locations";
import { script, type Step } from "../support/scripted-worker";
import { sharedRig } from "./rig";

const rig = sharedRig();
const read = (path: string) => fs.readFileSync(path, "utf8");
const share = (path: string): Step => ({ tool: "share_file", args: { path } });

function write(name: string, content: string): string {
  fs.writeFileSync(join(rig.bridge.home, name), content);
  return join(rig.bridge.home, name);
}

describe("attachments", () => {
  it("are copied at acceptance to where the agent may read, even with no text", async () => {
    await rig.busy("in");
    const path = write("upload", "as sent");
    const turn = await rig.send("in", "", { attachments: [{ path, name: "../../notes.txt" }] });
    fs.rmSync(path);
    rig.one.release("in");
    await rig.ended(turn);

    const [attachment] = rig.requestsFor(turn)[0].attachments;
    expect(attachment).toMatchObject({ name: "notes.txt", mimeType: "text/plain" });
    expect(read(attachment.path)).toBe("as sent");
    expect(isInside(attachment.path, rig.bridge.paths.attachmentsDir)).toBe(true);
    const { protectedPaths } = rig.one.journal("started")[0].settings;
    expect(protectedPaths.filter((own: string) => isInside(attachment.path, own))).toEqual([]);
  });

  it("are refused as a whole, leaving no copy", async () => {
    const good = { path: write("good.txt", "x") };
    const send = (attachments: any[]) => rig.send("refused", "hi", { attachments });
    await expect(send([good, { path: `${good.path}.gone` }])).rejects.toThrow("Nothing was sent");
    await expect(send(Array(MAX_FILES_PER_TURN + 1).fill(good))).rejects.toThrow("at most 20");
    const copies = fs.readdirSync(rig.bridge.paths.attachmentsDir, { recursive: true });
    expect(copies.join()).not.toContain("good.txt");
  });
});

describe("artifacts", () => {
  it("are snapshots, taken once, and announced before the turn ends", async () => {
    write("code/plan.md", "first");
    const steps = [share("plan.md"), share("./plan.md"), { hold: "out" }];
    const last = { artifact: "last.txt", content: "by event" };
    const sent = await rig.send("out", script(...steps, last), { cwd: rig.code });
    await rig.one.holding("out");
    write("code/plan.md", "changed afterwards");
    rig.one.release("out");

    const { artifacts } = await rig.ended(sent);
    expect(artifacts.map(({ name, path }) => [name, read(path)])).toEqual([
      ["plan.md", "first"],
      ["last.txt", "by event"],
    ]);
    const stored = rig.events.filter(({ thread, id }) => thread === "out" && id !== null);
    expect(stored.slice(2, 4).map(({ file }) => file)).toEqual(artifacts);
  });

  it("from outside are refused: to the agent for its tool, to the user for an event", async () => {
    const secret = write("secret.txt", "private");
    fs.symlinkSync(secret, join(rig.code, "innocent.txt"));
    const event: Step = { emit: { type: "artifact", path: secret } };
    const turn = await rig.ask("leak", script(share("innocent.txt"), event), { cwd: rig.code });
    expect(turn.artifacts).toEqual([]);
    expect(turn.answer).toContain("innocent.txt was not handed over: it is outside the workspace");
    expect(turn.notices).toEqual([expect.stringContaining("secret.txt was not handed over")]);
  });

  it("stop at the limit", async () => {
    const files = Array.from({ length: MAX_FILES_PER_TURN + 1 }, (_, index) => ({
      artifact: `${index}.txt`,
      content: "x",
    }));
    const turn = await rig.ask("many", script(...files));
    expect(turn.artifacts).toHaveLength(MAX_FILES_PER_TURN);
    expect(turn.notices).toEqual([expect.stringContaining("at most 20 files")]);
  });
});

it("removes an idle thread with its copies, and nothing of the user's", async () => {
  const path = write("mine.txt", "mine");
  const text = script({ artifact: "made.txt", content: "made" });
  const turn = await rig.ask("remove", text, { attachments: [{ path }] });
  const running = await rig.busy("remove");
  await expect(rig.call("remove", { thread: "remove" })).rejects.toThrow("Stop it first");
  rig.one.release("remove");
  await rig.ended(running);

  await rig.call("remove", { thread: "remove" });
  const copies = [...turn.attachments, ...turn.artifacts].map((file) => fs.existsSync(file.path));
  expect(copies).toEqual([false, false]);
  expect([read(path), read(join(turn.cwd, "made.txt"))]).toEqual(["mine", "made"]);
  expect((await rig.report("remove")).history).toEqual([]);
});
