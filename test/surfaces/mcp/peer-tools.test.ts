import { existsSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { toolSpecs } from "../../../daemon/collaboration/engine/tools/toolbox";
import { MODES } from "../../../daemon/collaboration/modes/modes";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { readPrompt } from "../../../daemon/workers/demo/reading";
import { eventually, testBridge } from "../../support/daemon";
import { playCleanReport } from "../../support/report-script";
import { addPuppets, openServer } from "./puppets";
import { connectMcp } from "./support";

const refused = (words: string) => ({ isError: true, text: expect.stringContaining(words) });

/** One worker holds every seat, so only the capability tells them apart. */
async function puppetBridge() {
  const bridge = testBridge();
  const nextTurn = addPuppets(bridge, "puppet");
  const daemon = await bridge.connect();
  const seat = { agent: "puppet" };
  const start = (goal: string, sources: string[] = []) =>
    daemon.call(collaborationMethods.start, { goal, sources, initiator: seat, peer: seat });
  const get = (id: string) => daemon.call(collaborationMethods.get, { id });
  return { bridge, daemon, nextTurn, start, get };
}

it("gives a seat the in-band tools, for its own run and while its turn lasts", async () => {
  const { bridge, daemon, nextTurn, start, get } = await puppetBridge();
  const source = join(bridge.home, "long.txt");
  writeFileSync(source, `${"x".repeat(20_000)}the end`);
  const [mine, other] = [await start("Goal one", [source]), await start("Goal two")];
  const [turn, stranger] = [await nextTurn("Goal one"), await nextTurn("Goal two")];

  const { tools } = await turn.client.listTools();
  expect(tools).toMatchObject(
    toolSpecs({ mode: MODES.report, run: { sources: [{}] } } as any, "initiator"),
  );
  expect(
    tools
      .filter((tool) => tool.annotations?.readOnlyHint)
      .map(({ name }) => name)
      .sort(),
  ).toEqual(["collaboration_status", "draft_read", "peer_messages", "source_read"]);
  const { nextOffset } = await turn.attempt("source_read", { name: "long.txt" });
  expect(await turn.attempt("source_read", { name: "long.txt", offset: nextOffset })).toEqual({
    isError: false,
    text: expect.stringMatching(/(^|[^x])the end/),
  });

  const controls = (await connectMcp(bridge)).tools.map(({ name }) => name);
  for (const name of [...controls, "collaboration/start"]) {
    // The seats have a status tool of their own, which takes no id.
    const words = name === "collaboration_status" ? 'key: "id"' : "no such tool";
    expect(await turn.attempt(name, { id: other.id })).toEqual(refused(words));
  }
  expect(await stranger.attempt("source_read", { name: "long.txt" })).toMatchObject({
    isError: true,
  });
  const note = { kind: "note", text: "Hello" };
  for (const claim of [{ collaboration: other.id }, { seat: "peer" }, { author: "user" }]) {
    expect(await turn.attempt("peer_send", { ...note, ...claim })).toEqual(refused("Unrecognized"));
  }

  await playCleanReport(turn);
  turn.end();
  const peer = await nextTurn("Goal one");
  expect([(await get(mine.id)).scope?.sections, (await get(other.id)).scope]).toEqual([
    ["Answer"],
    null,
  ]);
  expect(await turn.attempt("scope_accept")).toEqual(refused("No turn is running"));
  await peer.call("scope_accept");

  const socket = turn.server.env[0].value;
  expect(statSync(dirname(socket)).mode & 0o777).toBe(0o700);
  const guess = { BRIDGE_TOOLS_CAPABILITY: "0".repeat(64) };
  await expect(openServer(turn.server, guess)).rejects.toThrow("Connection closed");

  await daemon.call(collaborationMethods.cancel, { id: mine.id });
  await eventually(() => expect(turn.client.transport).toBeUndefined());
  await expect(openServer(turn.server)).rejects.toThrow("Connection closed");
  await stranger.call("collaboration_status");

  await bridge.stop();
  expect(existsSync(dirname(socket))).toBe(false);
});

it("counts a seat's approvals as its own, however often it gives them", async () => {
  const { nextTurn, start, get } = await puppetBridge();
  const { id, dir } = await start("Goal");
  let turn = await nextTurn("Goal");
  while (readPrompt(turn.prompt).phase !== "review") {
    await playCleanReport(turn);
    turn.end();
    turn = await nextTurn("Goal");
  }

  const { candidateId, isInitiator } = readPrompt(turn.prompt);
  const [own, peers] = isInitiator ? ["initiator", "peer"] : ["peer", "initiator"];
  const approval = { candidate_id: candidateId, verdict: "approve", summary: "For us both." };
  const asPeer = { ...approval, seat: peers };
  expect(await turn.attempt("review_submit", asPeer)).toEqual(refused('key: "seat"'));
  await turn.call("review_submit", approval);
  await turn.call("review_submit", approval);
  turn.end();

  const theirs = await nextTurn("Goal");
  await eventually(async () => expect((await get(id)).working).toEqual([peers]));
  expect(await turn.attempt("review_submit", approval)).toEqual(refused("No turn is running"));
  const findings = [{ text: "Too broad.", blocking: true }];
  await theirs.call("review_submit", { ...approval, verdict: "revise", findings });
  theirs.end();

  await nextTurn("Goal");
  const { verdicts, phase } = await get(id);
  expect(Object.fromEntries(verdicts.map(({ seat, verdict }) => [seat, verdict]))).toEqual({
    [own]: "approve",
    [peers]: "revise",
  });
  expect([phase, existsSync(join(dir, "final.md"))]).toEqual(["revise", false]);
});
