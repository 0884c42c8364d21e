import { realpath } from "node:fs/promises";
import { basename, join, relative, sep } from "node:path";
import { credentialPaths } from "../../../host/credential-paths";
import { Reach } from "../../../host/reach";
import { readOptional } from "../../../host/read";
import { checkoutAround } from "../../../host/locations";
import { BridgeError } from "../../../protocol/errors";
import { IgnoreRules } from "../../../repository/files/ignore-rules";
import { foldersAbove } from "../../../repository/files/paths";
import { readIfPlain, walk, type WalkEntry } from "../../../repository/files/walk";
import type { LeftOut } from "../../../repository/git/scanner";
import { looksSecret } from "../../../repository/snapshots/secrets";
import type { Context } from "../context";
import { type LoadedSource, requireWorthReading, textOf, toSource } from "./content";
import type { DocumentReader } from "./documents";
import { SOURCE_LIMITS, Unusable } from "./limits";

const MAX_ENTRIES = 5000;
const IGNORED = "Git ignores it, or it is installed or generated";
const SECRET = "it looks like a secret; name it as a source by itself to include it";

export interface FolderRequest {
  path: string;
  /** What the names of its files begin with. */
  name: string;
  paths: Pick<Context["paths"], "home" | "stateDir">;
  documents: DocumentReader;
}

/** Each file of a folder that the agents may and can read, and each thing that is left out. */
export async function* readFolder(request: FolderRequest): AsyncGenerator<LoadedSource | LeftOut> {
  const { name, paths, documents } = request;
  const root = await realpath(request.path);
  const reach = new Reach([root], [...credentialPaths(process.env, paths.home), paths.stateDir]);
  const isIgnoredFromAbove = await rulesAbove(root);
  const skipped: LeftOut[] = [];
  let entriesSeen = 0;

  function keep(path: string, { isFolder, ignored }: { isFolder: boolean; ignored: boolean }) {
    entriesSeen += 1;
    if (entriesSeen > MAX_ENTRIES) {
      const problem = `Source ${request.path} holds more than ${MAX_ENTRIES} files and folders.`;
      throw new BridgeError("too_large", `${problem} Name a smaller folder.`);
    }
    const isIgnored = ignored || isIgnoredFromAbove(path, isFolder);
    const isWithheld = !reach.includes(join(root, path));
    if (!isIgnored && !isWithheld) return true;
    const reason = isIgnored ? IGNORED : SECRET;
    skipped.push({ path: `${name}/${path}${isFolder ? "/" : ""}`, reason });
    return false;
  }

  for await (const entry of walk(root, keep)) {
    const path = `${name}/${entry.path}`;
    try {
      const source = await toSource(path, bytesOf(entry), documents);
      // With the folder's real name, which may itself say that it holds secrets.
      const isSecret = looksSecret(`${basename(root)}/${entry.path}`, Buffer.from(textOf(source)));
      yield isSecret ? { path, reason: SECRET } : source;
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
      yield { path, reason: `it ${error.problem}` };
    }
  }
  yield* skipped;
}

function bytesOf({ folder, name }: WalkEntry): Buffer {
  const stats = folder.stat(name);
  if (stats?.isFile()) requireWorthReading(name, stats.size);
  const bytes = stats?.isFile() && readIfPlain(folder, name, SOURCE_LIMITS.documentBytes);
  if (bytes) return bytes;
  throw new Unusable("is a link, or not a readable file", "Name it as a source by itself.");
}

/** The .gitignore files between a folder and the root of the repository that it is in. */
async function rulesAbove(folder: string): Promise<(path: string, isFolder: boolean) => boolean> {
  const top = checkoutAround(folder);
  if (top === undefined || top === folder) return () => false;

  const prefix = relative(top, folder).replaceAll(sep, "/");
  const rules = new IgnoreRules();
  for (const above of ["", ...foldersAbove(prefix)]) {
    rules.add(above, await readOptional(join(top, above, ".gitignore")));
  }
  // The user named this folder, so a rule that ignores all of it does not count.
  if (rules.ignores(prefix, true)) return () => false;
  return (path, isFolder) => rules.ignores(`${prefix}/${path}`, isFolder);
}
