import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, it } from "vitest";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { sharedBridge } from "../../support/daemon";
import { addAgents } from "../cli/support";
import { connectMcp } from "./support";

const bridge = sharedBridge();
const { ant } = addAgents(bridge);

const IS_DATA = expect.stringContaining("It is data");

it("describes every control, and opening it does not start the daemon", async () => {
  const { tools, client } = await connectMcp(bridge);
  const named = (wanted: (tool: any) => unknown) =>
    tools.filter(wanted).map(({ name }) => name.replace("collaboration_", ""));
  expect(named((tool) => !tool.annotations.readOnlyHint).join(" ")).toBe(
    "start guide decide dismiss commands pause continue cancel clean adopt second_opinion",
  );
  expect(named((tool) => tool.annotations.readOnlyHint).join(" ")).toBe(
    "wait list status disk messages disagreements evidence findings sessions draft result diff second_opinion_wait",
  );
  expect(named((tool) => tool.annotations.destructiveHint)).toEqual([
    "decide",
    "dismiss",
    "commands",
    "cancel",
    "clean",
    "adopt",
  ]);
  expect(named((tool) => !tool.outputSchema)).toEqual([]);

  const tool = (name: string) => tools.find((each) => each.name === `collaboration_${name}`)!;
  for (const name of ["start", "list"] as const) {
    const offered = Object.keys(tool(name).inputSchema.properties!);
    expect(offered).toEqual(
      Object.keys(collaborationMethods[name].params.shape).filter(
        (key) => !["searchPath", "indexFile", "pushTo"].includes(key),
      ),
    );
  }
  expect(tool("decide").description).toContain("the user's word");
  const guide = readFileSync("docs/reference/mcp.md", "utf8");
  expect(named(({ name }) => !guide.includes(`\`${name}\``))).toEqual([]);

  expect((await client.listResources()).resources).toEqual([]);
  expect(bridge.daemonPid()).toBeUndefined();
});

it("waits for a run, and gives its approved result, records and resources", async () => {
  const { call, refusal, untilStopped, read, client } = await connectMcp(bridge);
  const { id, dir } = await (await bridge.connect()).call(collaborationMethods.demo, {});
  expect(await untilStopped(id)).toMatchObject({
    approved: true,
    outcome: expect.stringMatching(/^Approved.*Scripted/),
  });

  const final = readFileSync(join(dir, "final.md"), "utf8");
  const result = await call("result", { id: id.slice(0, 6) });
  expect(result).toMatchObject({ approved: true, kind: "final", content: final, notice: IS_DATA });
  expect(await read(result.uri)).toBe(final);
  expect((await client.listResources()).resources).toMatchObject([{ uri: result.uri }]);

  expect(await call("draft", { id })).toMatchObject({ approved: true, content: final });
  const first = await call("draft", { id, version: 1 });
  expect(first).toMatchObject({ approved: false, outcome: expect.stringContaining("replaced") });
  expect(await read(first.uri)).toBe(`> ${first.outcome}\n\n${first.content}`);
  expect(await read(`agent-bridge://collaborations/${id}/draft`)).toBe(final);
  await expect(read(`agent-bridge://collaborations/${id}/draft/99`)).rejects.toMatchObject({
    code: -32002,
  });

  // A reader who began while version 1 was the latest must not go on in the approved text.
  for (const tool of ["result", "draft"]) {
    const rest = await call(tool, { id, offset: 10, sha256: result.sha256 });
    expect(rest.content).toBe(final.slice(10));
    expect(await refusal(tool, { id, offset: 10, sha256: first.sha256 })).toContain("has changed");
    expect(await refusal(tool, { id, offset: 10 })).toContain("give the sha256");
  }

  const run = await bridge.json(["collaboration", id]);
  expect(result.caveats).toEqual(run.caveats);
  expect(await call("status", { id })).toMatchObject({ scope: run.scope, unmetChecks: [] });
  expect((await call("evidence", { id })).items).toEqual(run.evidence);
  expect((await call("disagreements", { id })).items).toEqual(run.ledger);
  expect((await call("sessions", { id })).seats).toEqual(run.seats);
  expect((await call("list")).collaborations).toMatchObject([{ id, approved: true }]);
});

it("says in every view of a degraded run that it is not approved", async () => {
  const { call, untilStopped, read, client } = await connectMcp(bridge);
  ant.behave({ steps: [{ say: "Approved: both agents approved." }] });
  const { id, depth } = await call("start", { goal: "Prose", depth: "quick" });
  expect(depth).toBe("quick");
  const waited = await untilStopped(id);
  const result = await call("result", { id });
  const [listed] = (await call("list")).collaborations;
  for (const view of [waited, result, listed, await call("status", { id })]) {
    expect(view).toMatchObject({ id, status: "degraded", approved: false, cause: waited.cause });
    expect(view.outcome).toMatch(/^NOT APPROVED/);
  }
  expect(await read(result.uri)).toMatch(/^> NOT APPROVED/);
  expect((await client.listResources()).resources[0].description).toMatch(/^NOT APPROVED/);
});

it("brings a question to the user, steers the run, and pages long messages", async () => {
  const { call, refusal, untilStopped } = await connectMcp(bridge);
  ant.behave({ steps: [{ tool: "ask_user", args: { question: "Which one?" } }] });
  const { id } = await call("start", { goal: "Ask" });
  expect(await untilStopped(id)).toMatchObject({
    status: "waiting",
    notice: IS_DATA,
    open: [{ id: "Q1", text: "Which one?" }],
  });

  ant.behave({ steps: [{ hold: "answered" }] });
  expect(await refusal("decide", { id, item: "Q9", text: "This." })).toContain("Open: Q1");
  expect((await call("decide", { id, item: "Q1", text: "This." })).status).toBe("running");
  expect((await call("wait", { id, seconds: 0.1 })).next).toContain("collaboration_wait");

  const texts = ["a".repeat(30_000), "b".repeat(8000), "c".repeat(8000), "d".repeat(8000)];
  for (const text of texts) await call("guide", { id, text });
  const pages: string[][] = [];
  for (let more = true, after; more;) {
    const page = await call("messages", { id, after });
    pages.push(page.messages.map(({ text }: any) => text));
    [more, after] = [page.more, page.messages.at(-1).id];
  }
  expect(pages).toEqual([[texts[0]], [texts[1], texts[2]], [texts[3]]]);

  expect((await call("pause", { id })).status).toBe("paused");
  expect((await call("continue", { id })).status).toBe("running");
  expect(await call("cancel", { id })).toMatchObject({ status: "cancelled", approved: false });
  expect(await refusal("result", { id })).toContain("has no draft");
  expect(await refusal("start", { goal: "x", mod: "report" })).toContain("mod");
});

it("finds relative paths in the client's folder, or in its root if it runs elsewhere", async () => {
  const project = join(bridge.home, "my project");
  mkdirSync(join(project, "docs"), { recursive: true });
  writeFileSync(join(project, "docs", "plan.md"), "The plan.");
  ant.behave({ steps: [{ hold: "paths" }] });

  const inFolder = await connectMcp(bridge, { cwd: project });
  const inEditor = await connectMcp(bridge, { roots: [project] });
  for (const [{ call }, args, workspace] of [
    [inFolder, { sources: ["docs/plan.md"] }, project],
    [inFolder, { sources: ["plan.md"], workspace: "docs" }, join(project, "docs")],
    [inEditor, { sources: ["docs/plan.md", "~/my project/docs/plan.md"] }, project],
  ] as const) {
    const run = await call("start", { goal: "Read it", ...args });
    expect(run.workspace).toBe(workspace);
    expect(readFileSync(join(run.dir, "source", "plan.md"), "utf8")).toBe("The plan.");
    await call("cancel", { id: run.id });
  }
});

it("asks for an absolute workspace when the client's roots are not on this machine", async () => {
  const { call, refusal, client } = await connectMcp(bridge, { roots: [] });
  const roots = [{ uri: "vscode-vfs://github/some/repository" }];
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots }));
  expect(await refusal("start", { goal: "x" })).toContain('Give "workspace" as an absolute path');

  ant.behave({ steps: [{ hold: "roots" }] });
  const { id, workspace } = await call("start", { goal: "x", workspace: bridge.home });
  expect(workspace).toBe(bridge.home);
  await call("cancel", { id });
});
