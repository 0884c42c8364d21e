// Adds pairs of notes until it is killed or a write fails, and prints each acknowledged count.
import type { EngineName } from "../../daemon/store/store";
import { openStore } from "../../daemon/store/open-store";

async function main(file: string, engine: EngineName) {
  const store = await openStore(file, engine);
  const count = () => store.get("SELECT count(*) AS notes FROM notes")?.notes;
  const addNote = () => store.run("INSERT INTO notes (text) VALUES (?)", ["x".repeat(30_000)]);
  try {
    for (;;) {
      await store.write(() => [addNote(), addNote()]);
      await new Promise((resolve) => process.stdout.write(`${count()}\n`, resolve));
    }
  } catch {
    process.stderr.write(`failed with ${count()} in memory\n`);
  }
}

void main(process.argv[2], process.argv[3] as EngineName);
