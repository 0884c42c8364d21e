import {
  chmod,
  lstat,
  mkdir,
  readdir,
  readFile,
  rename,
  rm,
  stat,
  utimes,
  writeFile,
} from "node:fs/promises";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";

/** One `cp` keeps one processor busy, so a folder with many entries is shared among several. */
const SHARED = { leastEntries: 64, mostEntries: 10_000, processes: 4 };

/** Many times faster than fs.cp on a node_modules. It keeps links and times, and clones blocks. */
export async function copyFolder(from: string, to: string): Promise<void> {
  await mkdir(dirname(to), { recursive: true });
  const options = ["-a", process.platform === "darwin" ? "-c" : "--reflink=auto", "--"];
  const stats = await lstat(from);
  const names = stats.isDirectory() ? await readdir(from) : [];
  if (!canBeShared(names)) {
    await execa("cp", [...options, from, to]);
    return;
  }

  await mkdir(to, { mode: 0o700 });
  const processes = Math.min(SHARED.processes, availableParallelism());
  const copies = Array.from({ length: processes }, (_unused, turn) => {
    const share = names.filter((_name, index) => index % processes === turn);
    return execa("cp", [...options, ...share, to], { cwd: from });
  });
  // None may still be writing when a failure has the folder removed.
  await Promise.allSettled(copies);
  await Promise.all(copies);
  await chmod(to, stats.mode);
  await utimes(to, stats.atime, stats.mtime);
}

/** A name that is not UTF-8 cannot be passed to `cp`. */
function canBeShared(names: string[]): boolean {
  const isOfSize = names.length >= SHARED.leastEntries && names.length <= SHARED.mostEntries;
  return isOfSize && !names.some((name) => name.includes("\ufffd"));
}

export async function moveFolder(from: string, to: string): Promise<void> {
  await mkdir(dirname(to), { recursive: true });
  await rename(from, to);
}

/** Replaces passages in the text files under `paths`, following no link and keeping their times. */
export async function replaceInFiles(
  root: string,
  paths: string[],
  replacements: Map<string, string>,
) {
  if (paths.length === 0 || replacements.size === 0) return;
  const folders = [];
  for (const path of paths.map((each) => join(root, each))) {
    if ((await lstat(path).catch(() => undefined))?.isSymbolicLink() === false) folders.push(path);
  }
  if (folders.length === 0) return;
  // Through standard input, since a passage may be a secret. grep exits with 1 if it finds none.
  const { stdout } = await execa(
    "grep",
    ["-rlIFs", "--null", "-D", "skip", "-f", "-", ...folders],
    {
      input: [...replacements.keys()].join("\n"),
      reject: false,
    },
  );
  for (const file of stdout.split("\0").filter(Boolean)) {
    const { atime, mtime, mode } = await stat(file);
    let text = await readFile(file, "latin1");
    for (const [from, to] of replacements) text = text.replaceAll(asBytes(from), () => asBytes(to));
    // A new file, since the old one may be read-only, or a second name of one in a cache.
    await rm(file);
    await writeFile(file, text, { encoding: "latin1", mode });
    await utimes(file, atime, mtime);
  }
}

function asBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}
