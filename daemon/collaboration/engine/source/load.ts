import { readFile, stat } from "node:fs/promises";
import { basename, isAbsolute, resolve } from "node:path";
import { messageOf } from "../../../host/errors";
import { BridgeError, invalidInput } from "../../../protocol/errors";
import type { LeftOut } from "../../../repository/git/scanner";
import type { Context } from "../context";
import { leftOutCaveats } from "../snapshot/describe";
import { type LoadedSource, requireWorthReading, toSource } from "./content";
import { DocumentReader } from "./documents";
import { type FolderRequest, readFolder } from "./folder";
import { megabytes, SOURCE_LIMITS, Unusable } from "./limits";

/** Adds the user's files and folders to those inherited, and gives each a name of its own. */
export async function loadSources(
  context: Pick<Context, "programDir" | "paths">,
  paths: string[],
  inherited: LoadedSource[] = [],
): Promise<LoadedSource[]> {
  const documents = new DocumentReader(context);
  const sources = [...inherited];
  for (const path of new Set(paths)) {
    const request = { path, name: freeName(sources, path), paths: context.paths, documents };
    try {
      sources.push(...(await loadPath(request, sources)));
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
      throw invalidInput(`Source ${path} ${error.message}`);
    }
    requireWithinLimits(sources, path);
  }
  return sources;
}

function freeName(sources: LoadedSource[], path: string): string {
  const taken = new Set(sources.map(({ name }) => name.split("/")[0]?.toLowerCase()));
  const own = basename(resolve(path));
  let name = own;
  for (let copy = 2; taken.has(name.toLowerCase()); copy += 1) name = `${copy}-${own}`;
  return name;
}

async function loadPath(request: FolderRequest, earlier: LoadedSource[]): Promise<LoadedSource[]> {
  const { path, name, documents } = request;
  const unreadable = (error: unknown) => {
    throw new Unusable(`cannot be read (${messageOf(error)})`, "Check the path.");
  };
  if (!isAbsolute(path)) throw new Unusable("is not an absolute path", "Give the whole path.");

  const stats = await stat(path).catch(unreadable);
  if (stats.isDirectory()) return loadFolder(request, earlier);
  if (!stats.isFile()) throw new Unusable("is not a regular file", "Save its content in one.");
  requireWorthReading(name, stats.size);
  const source = await toSource(name, await readFile(path).catch(unreadable), documents);
  // It may be a failed export, but also a log with nothing to report.
  return [stats.size === 0 ? { ...source, omissions: [`The source ${name} is empty.`] } : source];
}

/** Its first file carries the names of what was left out. */
async function loadFolder(request: FolderRequest, earlier: LoadedSource[]) {
  const taken: LoadedSource[] = [];
  const leftOut: LeftOut[] = [];
  for await (const found of readFolder(request)) {
    if ("reason" in found) leftOut.push(found);
    else taken.push(found);
    requireWithinLimits([...earlier, ...taken], request.path);
  }
  const omissions = leftOutCaveats(leftOut);
  const [first, ...rest] = taken;
  if (!first) {
    const fix = [...omissions, "Name another folder, or each file by itself."].join(" ");
    throw new Unusable("has no file that the agents can be given", fix);
  }
  return [{ ...first, omissions: [...omissions, ...(first.omissions ?? [])] }, ...rest];
}

function requireWithinLimits(sources: LoadedSource[], lastPath: string): void {
  const excess = excessOf(sources);
  if (!excess) return;
  const problem = `With ${lastPath}, the sources come to more than ${excess}.`;
  throw new BridgeError("too_large", `${problem} Name only the files that matter.`);
}

function excessOf(sources: LoadedSource[]): string | undefined {
  const { files, bytes, images, allImagesBytes } = SOURCE_LIMITS;
  const sizeOf = (some: LoadedSource[]) => some.reduce((sum, each) => sum + each.bytes.length, 0);
  const pictures = sources.filter(({ mimeType }) => mimeType);
  if (sources.length > files) return `${files} files`;
  if (sizeOf(sources) > bytes) return megabytes(bytes);
  if (pictures.length > images) return `${images} images`;
  if (sizeOf(pictures) > allImagesBytes) return `${megabytes(allImagesBytes)} of images`;
  return undefined;
}
