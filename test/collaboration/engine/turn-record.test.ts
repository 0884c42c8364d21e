import { expect, test } from "vitest";
import { except, failed, prose } from "../fake-agents";
import { Latch, startRun } from "../rig";

test("a turn's prose is kept, also if it called no tool or failed", async () => {
  const rig = await startRun(
    except({
      "peer analysis 1": () => prose("I cannot tell from the sources."),
      "initiator draft 1": ({ emit }) => {
        emit({ type: "text", itemId: "a", delta: "Half a thou" });
        return failed("crashed");
      },
    }),
  );
  await rig.rest();
  const { turns } = await rig.call("turns");
  expect(turns.map((turn: any) => turn.prose)).toEqual(
    expect.arrayContaining(["I cannot tell from the sources.", "Half a thou"]),
  );
});

test("a running turn says what its last tool calls were about, each once", async () => {
  const held = new Latch();
  const rig = await startRun(
    except({
      "initiator scope 1": async ({ emit, call }) => {
        emit({ type: "progress", kind: "tool", text: "Searching the web for sky" });
        emit({ type: "progress", kind: "tool", text: "Using draft_read" });
        await call("file_list", { glob: "src/*.ts" });
        await call("draft_read", {});
        await call("source_read", { name: "sky.txt" });
        await call("constructor", null as any);
        await held.wait();
      },
    }),
  );
  await held.reached;
  expect((await rig.call("live")).turns[0].actions).toEqual([
    "Searching the web for sky",
    "Listing files src/*.ts",
    "Reading the draft",
    "Reading the source sky.txt",
    "Using constructor",
  ]);
  held.open();
});
