import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { IS_FULL_RUN, lacks } from "../support/needs";
import { realBridge } from "../support/real-bridge";
import { playReport, reportText, REVISED_CLAIM } from "../support/report-script";
import { turns } from "../support/scripted-model";
import { onePixelPng } from "./support/fixtures";
import { gemini, pi, python, type Runtime } from "./support/runtimes";

const NEW = ["new", "--goal", "What colour is the sky?"];

function section({ worker, command, args }: Runtime) {
  return { runtime: worker, command, args };
}

describe.skipIf(lacks("pi", "python"))("Pi and the Python worker", () => {
  it.each([["pi", "mine"], ...(IS_FULL_RUN ? [["mine", "pi"]] : [])])(
    "reach final.md with %s as the initiator, and say what each lacks",
    async (initiator, peer) => {
      const config = { agents: { pi: section(pi), mine: section(python) } };
      const { bridge } = await realBridge(turns(playReport), { config });
      const started = await bridge.cli([...NEW, "--initiator", initiator, "--peer", peer]);
      const id = /^Collaboration (\w+):/.exec(started.stdout)![1];
      expect((await bridge.cli(["watch", id])).exitCode).toBe(0);

      const { dir, seats, spent } = await bridge.json(["collaboration", id]);
      expect(readFileSync(join(dir, "final.md"), "utf8")).toBe(reportText(REVISED_CLAIM));
      expect((await bridge.json(["verify", dir])).ok).toBe(true);
      expect(spent.turns).toBe(12);
      expect(seats.find(({ agent }) => agent === "pi")).toMatchObject({ model: "first" });

      for (const { stdout } of [started, await bridge.cli(["collaboration", id])]) {
        expect(stdout).toContain("pi, has no web search");
        expect(stdout).toContain("mine, is not confined");
        expect(stdout).not.toContain("pi, is not confined");
      }
    },
  );
});

describe.skipIf(lacks("gemini"))("an ACP agent", () => {
  it("converses about files", async () => {
    const config = { agents: { gemini: section(gemini) } };
    const { bridge, model } = await realBridge(() => "Hello.", { config });

    // One is short enough to go into the prompt, and the other is linked.
    writeFileSync(join(bridge.home, "my notes.txt"), "Buy milk.");
    writeFileSync(join(bridge.home, "long.txt"), "Buy bread. ".repeat(20_000));
    writeFileSync(join(bridge.home, "dot.png"), onePixelPng);
    const files = ["my notes.txt", "long.txt", "dot.png"].flatMap((name) => ["--file", name]);
    expect((await bridge.cli(["ask", ...files, "Greet me."])).stdout).toBe("Hello.");
    expect(model.requests[0].images).toEqual(["image/png"]);
    for (const words of ["Buy milk.", "Buy bread."]) {
      expect(JSON.stringify(model.requests[0].body).includes(words), words).toBe(true);
    }
  });
});
