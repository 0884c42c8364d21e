import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { eventually, testBridge } from "../../support/daemon";
import { lacks, pathOf } from "../../support/needs";
import { processesOf } from "../../support/processes";

const guide = readFileSync("docs/reference/writing-a-worker.md", "utf8");

/** Does what the guide says: its config, with the example file beside it. */
function followTheGuide() {
  const config = parse(/```yaml\n(.*?)```/s.exec(guide)![1]);
  config.agents.counter.command = pathOf("python");
  const bridge = testBridge({ config });
  const file = join(dirname(bridge.paths.configFile), "worker.py");
  copyFileSync("examples/python-worker/worker.py", file);
  const ask = async (text: string) =>
    (await bridge.cli(["ask", "--agent", "counter", "--thread", "t", text])).stdout;
  return { bridge, file, ask };
}

describe.skipIf(lacks("python"))("the example worker", () => {
  it("answers as the guide shows, and keeps its thread when its file is edited", async () => {
    const { bridge, file, ask } = followTheGuide();
    const first = await ask("How many wörds?");
    expect(first).toBe("Words in this message: 3. In this thread: 3.");
    expect(guide).toContain(first);

    const edited = readFileSync(file, "utf8")
      .replace("In this thread", "In all")
      .replace("        words = ", '        print("a stray line")\n        words = ');
    writeFileSync(file, edited);
    await eventually(async () => {
      expect((await bridge.json(["status"])).agents).toMatchObject([{ generation: 2 }]);
    });
    expect(await ask("Two more")).toBe("Words in this message: 2. In all: 5.");

    await bridge.kill();
    await eventually(() => expect(processesOf(bridge.home)).toEqual([]));
  });
});
