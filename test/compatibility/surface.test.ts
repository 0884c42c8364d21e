import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { breakingChanges, type Surface } from "./breaking-changes";
import { currentSurface } from "./surface";

const SNAPSHOT = join(import.meta.dirname, "surface.json");

const BREAKING = `This is a BREAKING CHANGE to the public surface: programs and files that work today would fail.
Undo it or, if it is meant, follow "Releasing" in docs/architecture.md`;
const ADDED = "The public surface has grown, which breaks nothing. Run `npm run surface`";

/** One entry to a line, in order, so that a diff names what changed. */
function layOut({ names, ...sections }: Surface): string {
  const json = JSON.stringify;
  const blocks = Object.entries(sections).map(([title, schemas]) => {
    const lines = Object.keys(schemas)
      .sort()
      .map((name) => `${json(name)}: ${json(schemas[name])}`);
    return `${json(title)}: {\n${lines.join(",\n")}\n}`;
  });
  return `{\n"names": [\n${names.map((name) => json(name)).join(",\n")}\n],\n${blocks.join(",\n")}\n}\n`;
}

test("nothing of the public surface is removed or narrowed, and its snapshot is current", async () => {
  const surface = await currentSurface();
  if (process.env.AGENT_BRIDGE_ALLOW_BREAKING !== "1") {
    const promised = JSON.parse(readFileSync(SNAPSHOT, "utf8"));
    expect(breakingChanges(promised, surface), BREAKING).toEqual([]);
  }
  await expect(layOut(surface)).toMatchFileSnapshot(SNAPSHOT, ADDED);
});
