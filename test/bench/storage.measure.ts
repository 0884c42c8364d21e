import { open } from "node:fs/promises";
import { join } from "node:path";
import { openStore } from "../../daemon/store/open-store";
import { scratchFolder } from "../support/scratch";
import { interleaved, median, ms, timed } from "./support/figures";
import { ENGINE, measureOnEachEngine, report, sized } from "./support/run";

const SIZES_MB = sized({ full: [1, 20, 200], small: [1, 20], smoke: [1] });
const COMMITS = sized({ full: 7, small: 5, smoke: 1 });
const ROW = "x".repeat(1000);

measureOnEachEngine.for(SIZES_MB)("a commit at %i MB", async (sizeMb) => {
  const folder = scratchFolder();
  const store = await openStore(join(folder, "bridge.sqlite"));
  const plainFile = await open(join(folder, "plain"), "a");
  await store.write(() => {
    store.run("CREATE TABLE filler (content)");
    for (let mb = 0; mb < sizeMb; mb += 1) store.run("INSERT INTO filler VALUES (zeroblob(1e6))");
  });

  const commit = () => store.write(() => store.run("INSERT INTO filler VALUES (?)", [ROW]));
  const append = () => plainFile.write(ROW).then(() => plainFile.sync());
  const [commits, appends] = await interleaved(COMMITS, [() => timed(commit), () => timed(append)]);
  await Promise.all([store.close(), plainFile.close()]);

  report("A durable commit of 1 kB", {
    Engine: ENGINE,
    Database: `${sizeMb} MB`,
    Commit: ms(median(commits)),
    "Floor: append and sync": ms(median(appends)),
  });
});
