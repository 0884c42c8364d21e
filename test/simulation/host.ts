import * as crypto from "node:crypto";
import { constants } from "node:fs";
import type { World } from "./world";

let world: World;

/** Returns a function that leaves it. */
export function enterWorld(next: World): () => void {
  const { random } = Math;
  world = next;
  Math.random = next.random.fraction;
  return () => (Math.random = random);
}

function writeFile(path: string, content: string): void {
  world.mayCrash("before it writes a file", 0.004);
  if (world.life.alive) world.files.set(path, String(content));
}

const nothing = async () => undefined;
const missing = async () => Promise.reject(new Error("ENOENT"));

/** What daemon/ gets for these imports. A function that is not here fails the seed that calls it. */
export const modules = {
  "node:fs": {
    constants,
    existsSync: (path: string) => world.files.has(path),
    readFileSync: (path: string) => Buffer.from(world.files.get(path)),
    rmSync: (path: string) => world.life.alive && world.files.delete(path),
    mkdirSync: () => undefined,
    readdirSync: () => [],
    realpathSync: Object.assign((path: string) => path, { native: (path: string) => path }),
    statSync: () => ({ isDirectory: () => true }),
  },
  "node:fs/promises": {
    mkdir: nothing,
    rm: nothing,
    stat: missing,
    lstat: missing,
    readdir: missing,
  },
  "write-file-atomic": Object.assign(async (path: string, text: string) => writeFile(path, text), {
    sync: writeFile,
  }),
  which: Object.assign(async (name: string) => name, { sync: (name: string) => name }),
  "node:timers/promises": { setTimeout: (delayMs: number) => world.pause(delayMs) },
  "node:crypto": { ...crypto, randomBytes: (count: number) => world.random.bytes(count) },
};
