import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import type { TurnHooks } from "../../daemon/agents/agents";
import type { Conversations } from "../../daemon/conversations/conversations";
import type { ThreadObserver } from "../../daemon/conversations/records";
import { systemClock } from "../../daemon/host/clock";
import type { TurnResult } from "../../daemon/protocol/turn";
import { openStore } from "../../daemon/store/open-store";
import type { Store } from "../../daemon/store/store";
import { eventually } from "../support/daemon";
import { scratchFolder } from "../support/scratch";
import { conversationsIn } from "./in-process";

let dir: string;
let store: Store;
let sleptMs: number;
const services: Conversations[] = [];
let running: { hooks: TurnHooks; end(result: TurnResult): void }[];

beforeEach(async () => {
  dir = scratchFolder();
  store = await openStore(join(dir, "bridge.sqlite"));
  await store.write(() => store.run("CREATE TABLE outbox (text TEXT)"));
  sleptMs = 0;
  running = [];
});
afterEach(async () => {
  await Promise.all(services.splice(0).map((service) => service.close()));
  await store.close();
});

/** The service as a surface inside the daemon holds it, over turns that the test ends. */
async function start(...observers: ThreadObserver[]): Promise<Conversations> {
  const agents = {
    names: () => ["one"],
    settings: () => ({ name: "one", workdir: dir, roots: [], readable: [], access: "ask" }),
    executeTurn: (_order: unknown, hooks: TurnHooks) => ({
      result: new Promise((end) => running.push({ hooks, end })),
      steer: async () => true,
      interrupt: () => running[0].end({ status: "interrupted" }),
    }),
  };
  const conversations = conversationsIn(dir, store, {
    agents,
    changeTracker: { rootOf: () => undefined },
    config: { current: () => ({ sessions: { permission_timeout_ms: 600_000 } }) },
    clock: { ...systemClock, now: () => Date.now() + sleptMs },
  });
  services.push(conversations);
  for (const observer of observers) conversations.observe(observer);
  await conversations.start();
  return conversations;
}

async function begin(conversations: Conversations) {
  const { id } = await conversations.send({ thread: "chat", text: "Hello", attachments: [] });
  await eventually(() => expect(running).toHaveLength(1));
  return id;
}

const outbox = () => store.all("SELECT text FROM outbox").map(({ text }) => text);
const postEndings: ThreadObserver = (_thread, event) => {
  if (event.type === "turn_ended") store.run("INSERT INTO outbox VALUES (?)", [event.status]);
};

it("lets an observer write in the ending's transaction, and undoes only one that throws", async () => {
  const answers: unknown[] = [];
  const broken: ThreadObserver = () => {
    store.run("INSERT INTO outbox VALUES ('half done')");
    throw new Error("A bug");
  };
  const conversations: Conversations = await start(broken, postEndings, (_thread, event) => {
    if (event.type === "turn_ended")
      answers.push(conversations.turn({ turn: event.turnId }).answer);
  });
  await begin(conversations);
  running[0].end({ status: "completed", text: "Hi" });
  await eventually(() => expect(answers).toEqual(["Hi"]));
  expect(outbox()).toEqual(["completed"]);
});

it("tells an observer, once, of a turn that the last daemon left running", async () => {
  await begin(await start());
  await start(postEndings);
  await start(postEndings);
  expect(outbox()).toEqual(["cut_off"]);
});

it("reports a turn that the registry interrupted as cut off, not as stopped by the user", async () => {
  await begin(await start(postEndings));
  running[0].end({ status: "interrupted" });
  await eventually(() => expect(outbox()).toEqual(["cut_off"]));
});

it("keeps an answer that could not be stored at first", async () => {
  const conversations = await start(postEndings);
  const turn = await begin(conversations);
  vi.spyOn(store, "write").mockRejectedValueOnce(new Error("No space left on device"));
  running[0].end({ status: "completed", text: "Hi" });
  await eventually(() => expect(outbox()).toEqual(["completed"]));
  expect(conversations.turn({ turn }).answer).toBe("Hi");
});

it("keeps a stated deadline that passed while the machine slept", async () => {
  const conversations = await start();
  await begin(conversations);
  const allowed = running[0].hooks.requestPermission!({ action: "a", title: "t", detail: "d" });
  const [{ id }] = conversations.get({ thread: "chat", limit: 0 }).inquiries;
  sleptMs = 601_000;
  await expect(conversations.answer({ inquiry: id, answer: "once" })).rejects.toThrow("deadline");
  expect(await allowed).toBe(false);
});

it("acknowledges a repeated steering only once the first one is on disk", async () => {
  const file = join(dir, "saved later.sqlite");
  await store.close();
  store = await openStore(file, "sql.js");
  const conversations = await start();
  await begin(conversations);
  await store.read(() => {});

  const steering = { thread: "chat", text: "Use metric units", idempotencyKey: "once" };
  const first = conversations.steer(steering);
  const repeat = await conversations.steer(steering);
  expect(readFileSync(file).includes(steering.text)).toBe(true);
  expect((await first).id).toBe(repeat.id);
});
