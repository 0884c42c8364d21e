import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import MarkdownIt from "markdown-it";
import { beforeAll, describe, expect, test } from "vitest";
import { ROUTES } from "../../../daemon/surfaces/api/routes";
import { eventually, PROJECT_ROOT, sharedBridge } from "../../support/daemon";
import { lacks, pathOf } from "../../support/needs";
import { addAgents } from "../cli/support";
import { httpClient } from "./http";

const bridge = sharedBridge();
const { ant, bee } = addAgents(bridge);
const absent = { runtime: "worker", command: "no-such-program" };
bridge.writeConfig({ agents: { ant: ant.section(), bee: bee.section(), absent } });
const guide = readFileSync("docs/reference/api.md", "utf8");
let http: ReturnType<typeof httpClient>;

beforeAll(async () => {
  await bridge.connect();
  http = httpClient(bridge.paths.socket, readFileSync(bridge.paths.tokenFile, "utf8"));
});

test("a run is started, followed, answered and ended over HTTP", async () => {
  ant.behave({ steps: [{ tool: "ask_user", args: { question: "Which one?" } }] });
  const other = await http.send("POST /collaborations", { goal: "Another" });
  const { status, headers, body } = await http.send("POST /collaborations", { goal: "Ask" });
  expect([status, headers.location]).toEqual([201, `/collaborations/${body.id}`]);

  const run = `/collaborations/${body.id.slice(0, 8)}`;
  const { events } = await http.stream(`${run}/events?after=0`);
  await eventually(() =>
    expect(events.map(({ data }) => data.payload?.status)).toContain("waiting"),
  );
  expect(new Set(events.flatMap(({ data }) => data.subject ?? []))).toEqual(new Set([body.id]));
  expect((await http.send(`GET ${run}/`)).body.ledger).toMatchObject([{ text: "Which one?" }]);

  ant.behave({ steps: [{ hold: "answered" }] });
  const post = async (path: string, json?: object) => {
    const answer = await http.send(`POST ${run}/${path}`, json);
    return [answer.status, answer.body.status ?? answer.body.error?.code ?? answer.body.id];
  };
  expect(await post("decide", { item: "Q1", text: "This." })).toEqual([200, "running"]);
  expect(await post("messages", { text: "One", id: other.body.id })).toEqual([201, "M1"]);
  expect(await post("messages", { text: "Two" })).toEqual([201, "M2"]);
  expect(await post("pause")).toEqual([200, "paused"]);
  expect(await post("continue")).toEqual([200, "running"]);
  expect(await post("cancel")).toEqual([200, "cancelled"]);
  expect(await post("continue")).toEqual([409, "conflict"]);

  const messages = await http.send(`GET ${run}/messages?limit=1`);
  expect(messages.body).toMatchObject({ messages: [{ text: "One" }], more: true });
  const listed = await http.send("GET /collaborations?limit=1");
  expect(listed.body).toMatchObject({ collaborations: [{ id: body.id }], nextCursor: body.id });
  const filtered = await http.send("GET /collaborations?status=cancelled&status=paused");
  expect(filtered.body.collaborations).toMatchObject([{ id: body.id }]);
  for (const path of ["draft", "artifact"]) {
    expect((await http.send(`GET ${run}/${path}`)).body.error.message).toContain("has no draft");
  }
});

test.each([
  ["GET /collaborations/nothing", undefined, 404, "nothing"],
  ["GET /collaborations/nothing/events", undefined, 404, "nothing"],
  ["GET /collaborations/%zz/other", undefined, 404, "no such route"],
  ["GET /collaborations?limit=many", undefined, 400, "limit"],
  ["GET /collaborations?status=done", undefined, 400, "status"],
  ["GET /collaborations?limt=1", undefined, 400, "limt"],
  ["DELETE /collaborations", undefined, 405, "GET and POST"],
  ["POST /collaborations", "goal=x", 400, "not valid JSON"],
  ["POST /collaborations", [], 400, "JSON object"],
  ["POST /collaborations", {}, 400, "goal"],
  ["POST /collaborations", { goal: "x", peer: { agent: "cat" } }, 404, "cat"],
  ["POST /collaborations", { goal: "x", peer: { agent: "absent" } }, 424, "no-such-program"],
])("%s with %j gets %i", async (route, json, status, cause) => {
  expect(await http.send(route, json)).toMatchObject({
    status,
    body: { error: { message: expect.stringContaining(cause) } },
  });
});

test("every route needs the token, and is in the guide", async () => {
  const stranger = httpClient(bridge.paths.socket, "wrong");
  for (const route of ["POST /rpc", ...ROUTES.map(({ verb, path }) => `${verb} ${path}`)]) {
    expect((await stranger.send(route)).status).toBe(401);
    expect(guide).toContain(`\`${route}\``);
  }
});

describe.skipIf(lacks("curl", "python"))("the guide's examples", () => {
  beforeAll(() => {
    const launcher = `#!/bin/sh\nexec node "${PROJECT_ROOT}/dist/cli.js" "$@"\n`;
    writeFileSync(join(bridge.bin, "agent-bridge"), launcher, { mode: 0o755 });
    symlinkSync(pathOf("python"), join(bridge.bin, "python3"));
    symlinkSync(pathOf("curl"), join(bridge.bin, "curl"));
  });

  async function run(language: string, ...command: [string, ...string[]]) {
    const blocks = new MarkdownIt().parse(guide, {}).filter(({ info }) => info === language);
    const script = blocks.map(({ content }) => content).join("\n");
    const options = { env: bridge.env, extendEnv: false, stripFinalNewline: false };
    return (await execa(command[0], [...command.slice(1), script], options)).stdout;
  }

  test("for curl work as written", async () => {
    ant.behave({ steps: [{ hold: "example" }] });
    const lines = (await run("sh", "sh", "-euc")).trim().split("\n");
    expect(lines.map((line) => JSON.parse(line))).toMatchObject([
      { collaborations: expect.any(Array) },
      { author: "user", text: "We are a team of five." },
      { goal: "Draft an on-call policy", status: "cancelled" },
      { result: { pid: bridge.daemonPid() } },
    ]);
  });

  test("for Python print the approved result", async () => {
    const printed = await run("python", "python3", "-c");
    const [{ dir }] = (await http.send("GET /collaborations")).body.collaborations;
    expect(printed).toBe(readFileSync(join(dir, "final.md"), "utf8"));
  });
});
