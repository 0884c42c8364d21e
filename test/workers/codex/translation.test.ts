import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import type { TurnEvent } from "../../../daemon/protocol/turn";
import { answerRequest } from "../../../daemon/workers/codex/requests";
import { Translator } from "../../../daemon/workers/codex/translator";
import { notificationSchema, serverRequestSchema } from "../../../daemon/workers/codex/wire";
import { scratchFolder } from "../../support/scratch";

// These messages follow Codex's published types. The scripted model cannot provoke them.

it("hands over a generated image from the workspace, and overwrites nothing there", () => {
  const [savedPath, cwd] = [join(scratchFolder(), "cat.png"), scratchFolder()];
  const events: TurnEvent[] = [];
  const translator = new Translator({ emit: (event: TurnEvent) => events.push(event) } as any, cwd);
  const item = { type: "imageGeneration", id: "1", savedPath };
  for (const content of ["first", "second"]) {
    writeFileSync(savedPath, content);
    translator.translate(notificationSchema.parse({ method: "item/completed", params: { item } }));
  }
  expect(readFileSync(join(cwd, "cat.png"), "utf8")).toBe("first");
  expect(events).toEqual([
    { type: "artifact", path: join(cwd, "cat.png") },
    { type: "progress", kind: "notice", text: expect.stringContaining(savedPath) },
  ]);
});

const permissions = { network: { enabled: true } };

it.for([
  {
    method: "item/permissions/requestApproval",
    params: { permissions },
    granted: { permissions, scope: "turn" },
    refused: { permissions: {}, scope: "turn" },
  },
  {
    method: "mcpServer/elicitation/request",
    params: { serverName: "tickets", message: "Close ticket 7?" },
    granted: { action: "accept", content: {} },
    refused: { action: "decline" },
  },
  {
    method: "item/tool/requestUserInput",
    params: { questions: [{ id: "q", question: "Which colour?", options: null }] },
    granted: { answers: { q: { answers: ["Blue"] } } },
    refused: { answers: {} },
  },
])("puts $method to the user only under ask", async ({ method, params, granted, refused }) => {
  const request = serverRequestSchema.parse({ method, params: { turnId: "1", ...params } });
  const user: any = { requestPermission: async () => true, askQuestion: async () => "Blue" };
  const answer = (access: string) => answerRequest(request, user, { access } as any, new Map());
  expect(await answer("ask")).toEqual(granted);
  expect(await answer("confined")).toEqual(refused);
});
