import { expect, test } from "vitest";
import { parseParams } from "../../../daemon/client/rpc";
import { MODES } from "../../../daemon/collaboration/modes/modes";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { except, only } from "../fake-agents";
import { motto } from "../modes/motto";
import { Rig } from "../rig";

test("a mode of one file and one registration reaches final.md, through its own check", async () => {
  const rig = new Rig(
    except({
      "initiator draft": only(async ({ call }) => {
        await call("draft_write", { base_version: 0, content: "Two\nlines", reason: "First" });
        expect(await call("draft_submit", {})).toContain("Make it one line.");
        await call("draft_write", { base_version: 1, content: "Check twice.\n", reason: "Short" });
        await call("draft_submit", {});
      }),
    }),
  );
  rig.modes = { ...MODES, motto };
  await rig.open();
  const request = parseParams(collaborationMethods.start, { goal: "A motto for us" });
  rig.id = (await rig.service.handlers.start({ ...request, mode: "motto" as any })).id;

  expect(await rig.rest()).toMatchObject({ status: "completed", spent: { turns: 3 } });
  expect(rig.read("final.md")).toBe("Check twice.\n");
  expect(rig.agents.turn("peer review 1").prompt).toContain("Is it memorable?");
  await rig.expectVerified();
});
