// `npm run fixture`: has the real daemon do one of each kind of work, and packs what it stored.
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { create } from "tar";
import { expect, test } from "vitest";
import { VERSION } from "../../daemon/protocol/version";
import { openStore } from "../../daemon/store/open-store";
import { addRoutine, runUntil } from "../routines/rig";
import { NODE_PROJECT } from "../support/coding-script";
import { eventually, PROJECT_ROOT } from "../support/daemon";
import { TestRepository } from "../support/git-repository";
import { type ChatRig, preparedChat } from "../support/mattermost/rig";
import { HELD_REPORT, script } from "../support/scripted-worker";
import { seatModule } from "../surfaces/mattermost/seat-module";
import {
  atNeutralHome,
  callByName,
  MANIFEST,
  type Manifest,
  RELEASES,
  REPOSITORY,
  runReaches,
} from "./fixture";

const KEPT = [MANIFEST, "state", "my project", ".local/share", "one/sessions", "two/sessions"];
/** These describe the machine or one process, and a start writes them anew. */
const LEFT_OUT = /^state\/(versions|logs|lock|token|installation|node-path|daemon\.\w+)(\/|$)/;

async function collaborate(rig: ChatRig): Promise<Manifest["runs"]> {
  const { client, server } = rig;
  const call = (method: string, params: object) =>
    callByName(client, `collaboration/${method}`, params);
  const behave = (behaviour: object) =>
    [rig.one, rig.two].forEach((each) => each.behave(behaviour));
  const run = async (status: string, request: object) => {
    const { id } = await call("start", { goal: "What colour is the sky?", ...request });
    await runReaches(client, id, status);
    return id;
  };

  behave({ module: seatModule(rig.bridge.home) });
  const files = { "notes.md": "Look up." };
  await rig.answerTo(
    server.dm(server.ada, "!collab What colour is the sky?", { files }),
    "approved",
  );
  const report = (await call("list", {})).collaborations[0].id;
  const code = { repository: REPOSITORY, goal: "Fix add()" };
  const review = await run("completed", { ...code, mode: "review", base: "HEAD~1" });
  const coding = await run("completed", { ...code, mode: "collaborative_coding" });
  const degraded = await run("degraded", { budget: { turns: 6 } });

  behave({ steps: [{ tool: "ask_user", args: { question: "Which sky?" } }] });
  const waiting = await run("waiting", {});

  behave(HELD_REPORT);
  const paused = await run("running", {});
  await eventually(async () => expect((await call("live", { id: paused })).turns).toHaveLength(2));
  await call("say", { id: paused, text: "Keep it short." });
  await call("pause", { id: paused });
  behave({});
  return { report, coding, review, paused, waiting, degraded };
}

async function converseAndSchedule(rig: ChatRig): Promise<void> {
  const { client, server } = rig;
  await rig.answerTo(server.dm(server.ada, "Read this.", { files: { "größe.txt": "1 m" } }));
  const handOver = script({ artifact: "list.txt", content: "a, b" }, { say: "Here 😀" });
  for (const text of [script({ fail: "model_error" }), handOver]) {
    await callByName(client, "thread/send", { thread: "kept", text });
  }

  const more = {
    schedule: { cron: "0 9 * * 1-5", timeZone: "Europe/Berlin" },
    missed: "skip",
    destination: "@ada",
  };
  await addRoutine(client, "triage", { prompt: script({ say: "Two TODOs." }) }, more);
  await runUntil(client, "triage", { delivery: { state: "delivered" } });
  await rig.settle();
  server.fault = () => 502;
  await runUntil(client, "triage", { delivery: { state: "pending" } });
}

async function readEverything({ client }: ChatRig, runs: Manifest["runs"]) {
  const answers: Manifest["answers"] = [];
  const ask = async (method: string, params: object = {}) => {
    const result = await callByName(client, method, params);
    answers.push({ method, params, result });
    return result;
  };
  for (const { id, draftVersion } of (await ask("collaboration/list")).collaborations) {
    for (const part of ["get", "messages", "turns"]) await ask(`collaboration/${part}`, { id });
    if (draftVersion > 0) await ask("collaboration/draft", { id });
  }
  await ask("coding/changes", { id: runs.coding });
  for (const { name } of (await ask("thread/list")).threads)
    await ask("thread/get", { thread: name });
  for (const { name } of (await ask("routine/list")).routines) await ask("routine/runs", { name });
  return answers;
}

async function countRows(database: string): Promise<Record<string, number>> {
  const store = await openStore(database);
  const tables = store.all("SELECT name FROM sqlite_schema WHERE type = 'table'");
  const counts = tables.map(({ name }) => [
    name,
    store.get(`SELECT count(*) AS n FROM ${name}`)!.n,
  ]);
  await store.close();
  return Object.fromEntries(counts);
}

/** A scripted session names the pid of its last writer, which some other process may have later. */
function forgetWriters({ one, two }: ChatRig): void {
  for (const folder of [one, two].map(({ dir }) => join(dir, "sessions"))) {
    for (const file of readdirSync(folder).map((name) => join(folder, name))) {
      const session = JSON.parse(readFileSync(file, "utf8"));
      writeFileSync(file, JSON.stringify({ ...session, writer: null }));
    }
  }
}

function expectNoMachinePath(home: string): void {
  const machinePaths = [home, PROJECT_ROOT, dirname(process.execPath), `${homedir()}/`];
  const files = readdirSync(home, { recursive: true, encoding: "utf8" }).filter(
    (path) => KEPT.some((kept) => path.startsWith(kept)) && !LEFT_OUT.test(path),
  );
  for (const file of files.filter((path) => statSync(join(home, path)).isFile())) {
    const content = readFileSync(join(home, file), "latin1");
    expect(
      machinePaths.filter((path) => content.includes(path)),
      file,
    ).toEqual([]);
  }
}

test(`make the fixture of ${VERSION}`, async () => {
  const rig = await preparedChat();
  const { home, paths } = rig.bridge;
  new TestRepository({ "NOTES.md": "" }, [], home).commit(NODE_PROJECT.files);
  const space = await atNeutralHome(rig);
  await space.json(["start"]);
  rig.client = await space.connect();
  await rig.reaches("connected");
  const runs = await collaborate(rig);
  await converseAndSchedule(rig);
  await space.json(["stop"]);

  // As a later release will find it: stopped, and opened by a command that resumes nothing.
  await space.json(["collaborations"]);
  rig.client = await space.connect();
  const answers = await readEverything(rig, runs);
  await space.json(["stop"]);
  const manifest: Manifest = { runs, answers, rowCounts: await countRows(paths.database) };
  writeFileSync(join(home, MANIFEST), JSON.stringify(manifest));

  forgetWriters(rig);
  expectNoMachinePath(home);
  const file = join(RELEASES, `${VERSION}.tar.gz`);
  const filter = (path: string) => !LEFT_OUT.test(path);
  await create({ file, cwd: home, gzip: { level: 9 }, portable: true, filter }, KEPT);
});
