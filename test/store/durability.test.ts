import { mkdirSync, readFileSync, rmdirSync } from "node:fs";
import { rename } from "node:fs/promises";
import { execa } from "execa";
import { describe, expect, test, vi } from "vitest";
import type { EngineName } from "../../daemon/store/store";
import { openStore } from "../../daemon/store/open-store";
import { lacks } from "../support/needs";
import { bundleProgram } from "../support/scratch";
import { addNote, databaseFile, notes, onEachEngine, openNotes } from "./engines";

vi.mock("node:fs/promises", { spy: true });

const WRITER = new URL("writer.ts", import.meta.url);
const isolated = { extendEnv: false, reject: false };

async function emptyNotes(engine: EngineName): Promise<string> {
  const file = databaseFile();
  await (await openNotes(file, engine)).close();
  return file;
}

/** Kills a writer in full flow, and gives the last count that it acknowledged. */
async function killWhileWriting(program: string, file: string, engine: EngineName) {
  const writer = execa(process.execPath, [program, file, engine], isolated);
  let lines = 0;
  for await (const line of writer) if (line && ++lines === 3) writer.kill("SIGKILL");
  const { stdout, signal } = await writer;
  expect(signal).toBe("SIGKILL");
  return Number(stdout.split("\n").at(-1));
}

onEachEngine((engine) => {
  test("kill -9 loses no acknowledged write, and keeps no half transaction", async () => {
    const program = bundleProgram(WRITER);
    const file = await emptyNotes(engine);
    for (let round = 0; round < 3; round++) {
      const acknowledged = await killWhileWriting(program, file, engine);
      const store = await openNotes(file, engine);
      expect([acknowledged, acknowledged + 2]).toContain(notes(store).length);
      await store.close();
    }
  });

  test("when the disk takes no more, the write fails and memory matches the disk", async () => {
    const file = await emptyNotes(engine);
    const command = [process.execPath, bundleProgram(WRITER), file, engine];
    const limited = ["-c", 'ulimit -f 2000 && exec "$@"', "sh", ...command];
    const { stdout, stderr } = await execa("/bin/sh", limited, isolated);

    const acknowledged = Number(stdout.split("\n").at(-1));
    expect(acknowledged).toBeGreaterThan(0);
    expect(stderr).toContain(`failed with ${acknowledged} in memory`);
    expect(notes(await openNotes(file, engine))).toHaveLength(acknowledged);
  });
});

describe("sql.js alone", () => {
  test("writes that wait together share one save", async () => {
    const store = await openNotes(databaseFile(), "sql.js");
    vi.mocked(rename).mockClear();
    const first = store.write(() => addNote(store, "first"));
    await Promise.resolve();
    const rest = Array.from({ length: 100 }, () => store.write(() => addNote(store, "next")));
    await Promise.all([first, ...rest]);
    expect(rename).toHaveBeenCalledTimes(2);
  });

  test("a failed save also undoes the writes made meanwhile, and later ones work", async () => {
    const file = databaseFile();
    const store = await openNotes(file, "sql.js");
    await store.write(() => addNote(store, "before"));

    mkdirSync(`${file}.tmp`);
    const lost = store.write(() => addNote(store, "lost"));
    await Promise.resolve();
    const builtOnIt = store.write(() => addNote(store, "built on it"));
    const results = await Promise.allSettled([lost, builtOnIt]);
    expect(results.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
    expect(notes(store)).toEqual(["before"]);

    rmdirSync(`${file}.tmp`);
    await store.write(() => addNote(store, "after"));
    expect(notes(await openNotes(file, "sql.js"))).toEqual(["before", "after"]);
  });

  test("a reader is not told of a write whose save then fails", async () => {
    const file = databaseFile();
    const store = await openNotes(file, "sql.js");
    mkdirSync(`${file}.tmp`);
    const lost = expect(store.write(() => addNote(store, "lost"))).rejects.toThrow();
    expect(notes(store)).toEqual(["lost"]);
    expect(await store.read(() => notes(store))).toEqual([]);
    await lost;
  });
});

describe.skipIf(lacks("node:sqlite"))("across engines", () => {
  test("each reads what the other wrote", async () => {
    const file = databaseFile();
    for (const engine of ["sql.js", "node:sqlite", "sql.js"] as const) {
      const store = await openNotes(file, engine);
      await store.write(() => addNote(store, `\0${engine}😀`));
      await store.close();
    }
    const texts = notes(await openNotes(file, "node:sqlite"));
    expect(texts).toEqual(["\0sql.js😀", "\0node:sqlite😀", "\0sql.js😀"]);
  });

  test("sql.js never opens a database beside a WAL", async () => {
    const file = await emptyNotes("node:sqlite");
    await killWhileWriting(bundleProgram(WRITER), file, "node:sqlite");
    const contents = () => Buffer.concat([readFileSync(file), readFileSync(`${file}-wal`)]);
    const before = contents();

    await expect(openStore(file, "sql.js")).rejects.toThrow(/-wal holds changes.*Node 22\.13/);
    expect(contents().equals(before)).toBe(true);
  });
});
