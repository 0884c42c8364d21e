import { readFileSync, statSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import initSqlJs from "sql.js";
import { expect, test } from "vitest";
import { openStore } from "../../daemon/store/open-store";
import { addNote, databaseFile, notes, onEachEngine, openNotes } from "./engines";

onEachEngine((engine) => {
  test("a write is readable at once, and after reopening", async () => {
    const file = databaseFile();
    const store = await openNotes(file, engine);
    const written = store.write(() => {
      addNote(store, "kept");
      return 7;
    });
    expect(notes(store)).toEqual(["kept"]);
    await store.close();

    expect(await written).toBe(7);
    expect(notes(await openNotes(file, engine))).toEqual(["kept"]);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    await expect(store.write(() => undefined)).rejects.toThrow("closed");
  });

  test("a change that throws leaves nothing, and its callbacks never run", async () => {
    const store = await openNotes(databaseFile(), engine);
    const called: string[] = [];
    const write = (text: string) =>
      store.write(() => {
        addNote(store, text);
        store.afterCommit(() => called.push(text));
        if (text === "bad") throw new Error("no");
      });

    const results = await Promise.allSettled(["first", "bad", "last"].map(write));
    expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect(notes(store)).toEqual(["first", "last"]);
    expect(called).toEqual(["first", "last"]);
  });

  test("changes outside a transaction, nested ones and async ones are refused", async () => {
    const store = await openNotes(databaseFile(), engine);
    expect(() => addNote(store, "loose")).toThrow("only inside store.write");
    const nested = store.write(() => {
      addNote(store, "outer");
      void store.write(() => addNote(store, "inner"));
    });
    await expect(nested).rejects.toThrow("do not nest");
    await expect(store.write(async () => addNote(store, "async"))).rejects.toThrow("promise");
    expect(notes(store)).toEqual([]);
  });

  test("foreign keys are still enforced after a save", async () => {
    const store = await openNotes(databaseFile(), engine);
    await store.write(() => store.run("CREATE TABLE tags (note INTEGER REFERENCES notes (id))"));
    const orphan = store.write(() => store.run("INSERT INTO tags VALUES (99)"));
    await expect(orphan).rejects.toThrow("FOREIGN KEY");
  });

  test("any string comes back as it went in, and can be looked up", async () => {
    const codeUnit = fc.integer({ min: 0, max: 0xffff }).map((unit) => String.fromCharCode(unit));
    const unit = fc.oneof(codeUnit, fc.constantFrom("\0", "\uFDD0", "0000", "😀", "\uD83D"));
    const awkward = ["", "a\0b", "𝒳 👩‍👩‍👧 报告", "\uFEFFmarked", "cut \uD83D", "\uFDD00041", "'; --"];
    const short = [...awkward, ...fc.sample(fc.string({ unit }), { seed: 2, numRuns: 200 })];
    const long = short.join("?");
    const texts = [...short, long];

    const file = databaseFile();
    const store = await openNotes(file, engine);
    await store.write(() => texts.forEach((text) => addNote(store, text)));
    await store.close();

    const reopened = await openNotes(file, engine);
    expect(notes(reopened)).toEqual(texts);
    expect(reopened.get("SELECT id FROM notes WHERE text = ?", ["a\0b"])).toEqual({ id: 2 });
    const found = reopened.get("SELECT id FROM notes WHERE id > ? AND text = ?", [0, long]);
    expect([long.length > 1000, found]).toEqual([true, { id: texts.length }]);
  });

  test("numbers keep their value and kind", async () => {
    const store = await openNotes(databaseFile(), engine);
    const row = store.get("SELECT ? AS time, ? AS half, 7 / ? AS whole, ? AS none", [
      1_800_000_000_123,
      0.5,
      2,
      null,
    ]);
    expect(row).toEqual({ time: 1_800_000_000_123, half: 0.5, whole: 3, none: null });
  });

  async function ourDatabase(change: string): Promise<Buffer> {
    const file = databaseFile();
    const store = await openNotes(file, engine);
    await store.write(() => store.run(change));
    await store.close();
    return readFileSync(file);
  }

  async function foreignDatabase(): Promise<Buffer> {
    const database = new (await initSqlJs()).Database();
    database.exec("CREATE TABLE recipes (name TEXT)");
    return Buffer.from(database.export());
  }

  const withRows = () => ourDatabase("INSERT INTO notes (text) VALUES (hex(zeroblob(20000)))");

  test.each([
    ["newer", "newer Agent Bridge", () => ourDatabase("PRAGMA user_version = 9999")],
    ["foreign", "another program's", foreignDatabase],
    ["cut short", "Restore a backup", async () => (await withRows()).subarray(0, -8192)],
    ["damaged", "Restore a backup", async () => (await withRows()).fill(0xff, 4096, 8192)],
    ["plain text", "Restore a backup", async () => Buffer.from("my notes\n".repeat(100))],
  ])("a database that is %s is refused untouched", async (_kind, advice, create) => {
    const file = databaseFile();
    const bytes = await create();
    writeFileSync(file, bytes);

    await expect(openStore(file, engine)).rejects.toMatchObject({
      code: "bad_state_folder",
      message: expect.stringContaining(advice),
    });
    expect(readFileSync(file).equals(bytes)).toBe(true);
  });
});
