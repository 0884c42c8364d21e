import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { hashOf } from "../host/sha256";
import { keepCopy, pruneProgramCopies } from "./program-copy";

/** Not the editor's name, since its updater waits for every process of that name. */
const PROGRAM = "agent-bridge.exe";
/** What Electron loads when it acts as Node: its libraries, V8's snapshots and ICU's data. */
const PARTS = /\.(dll|bin|dat|manifest)$/i;

/** Copies an editor's program for Windows into `folder`, once for each version. Returns the copy. */
export async function copyRuntime(folder: string, program: string): Promise<string> {
  const home = dirname(program);
  const sources = new Map([[PROGRAM, program]]);
  for (const part of await partsIn(home)) sources.set(relative(home, part), part);

  const stamps = [...sources].map(async ([name, source]) => {
    const { size, mtimeMs } = await fs.stat(source);
    return [name, size, mtimeMs];
  });
  const copy = join(folder, hashOf(await Promise.all(stamps)).slice(0, 16));
  await keepCopy(copy, sources, (target, source) => fs.copyFile(source, target));
  // One that still runs cannot be deleted, and goes at a later start.
  await pruneProgramCopies(folder, copy).catch(() => undefined);
  return join(copy, PROGRAM);
}

/** They lie beside the program or, in newer editors, in a folder that is named after the version. */
async function partsIn(home: string): Promise<string[]> {
  const pathsIn = async (folder: string) =>
    (await fs.readdir(folder)).sort().map((name) => join(folder, name));
  const beside = await pathsIn(home);
  const versions = beside.filter((path) => existsSync(join(path, "icudtl.dat")));
  const below = await Promise.all(versions.map(pathsIn));
  return [...beside, ...below.flat()].filter((path) => PARTS.test(path));
}
