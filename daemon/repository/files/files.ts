import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import { BridgeError, invalidInput } from "../../protocol/errors";
import { withParent, type Folder } from "./folder";
import { confinedPath, isWithin } from "./paths";
import { listFiles, searchFiles } from "./search";
import type { Page, SearchPage, SearchRequest, Selection } from "./search";
import { isBinary, replaceExactly, splitLines, withLineEndingsOf, type Replacement } from "./text";
import { readIfPlain } from "./walk";

export const MAX_FILE_BYTES = 10 * 1024 * 1024;
const MAX_PAGE_CHARS = 40_000;
const MAX_LINE_CHARS = 2000;

export type FileContent =
  | { kind: "binary"; bytes: number }
  | {
      kind: "text";
      /** Without line endings. A very long line is cut, and says so. */
      lines: string[];
      startLine: number;
      totalLines: number;
      /** Where to go on reading; null at the end of the file. */
      nextLine: number | null;
    };

/** What an agent may do with the files under one root. Every refusal says how to go on. */
export class Files {
  constructor(
    private readonly root: string,
    /** Where commands see the root, and so how their output names its files. */
    private readonly seenAt = root,
  ) {}

  list(selection: Selection = {}): Promise<Page<string>> {
    return listFiles(this.root, selection);
  }

  search(request: SearchRequest): Promise<SearchPage> {
    return searchFiles(this.root, request);
  }

  plainPath(path: string): string {
    return confinedPath(isWithin(path, this.root) ? this.root : this.seenAt, path);
  }

  text(path: string): string {
    return this.at(path, (folder, name) => folder.read(name, MAX_FILE_BYTES)).toString();
  }

  /** Lines count from 1, and `endLine` is included. */
  read(path: string, range: { startLine?: number; endLine?: number } = {}): FileContent {
    const bytes = this.at(path, (folder, name) => folder.read(name, MAX_FILE_BYTES));
    if (isBinary(bytes)) return { kind: "binary", bytes: bytes.length };

    const all = splitLines(bytes.toString());
    const { startLine = 1, endLine = Infinity } = range;
    if (startLine < 1 || startLine > Math.max(all.length, 1) || endLine < startLine) {
      throw invalidInput(`"${path}" has ${all.length} lines. Ask for a range within them.`);
    }
    const lines: string[] = [];
    let chars = 0;
    for (const line of all.slice(startLine - 1, endLine)) {
      const shown = shortened(line);
      chars += shown.length + 1;
      if (chars > MAX_PAGE_CHARS) break;
      lines.push(shown);
    }
    const next = startLine + lines.length;
    const nextLine = next > all.length ? null : next;
    return { kind: "text", lines, startLine, totalLines: all.length, nextLine };
  }

  /** Makes missing folders. A file that is replaced keeps its mode and its line endings. */
  write(path: string, content: string): { created: boolean } {
    requireSize(content);
    return withParent(this.root, this.plainPath(path), { create: true }, (folder, name) => {
      const existing = folder.stat(name);
      if (existing) folder.requirePlainFile(name, existing);
      const before = readIfPlain(folder, name, MAX_FILE_BYTES)?.toString() ?? "";
      folder.replace(name, withLineEndingsOf(before, content), permissions(existing));
      return { created: !existing };
    });
  }

  edit(path: string, replacement: Replacement): { replaced: number } {
    return this.at(path, (folder, name) => {
      const bytes = folder.read(name, MAX_FILE_BYTES);
      if (!isUtf8(bytes)) {
        throw invalidInput(
          `"${path}" is not UTF-8 text, and an edit would damage it. Use a command.`,
        );
      }
      const { text, replaced } = replaceExactly(path, bytes.toString(), replacement);
      requireSize(text);
      folder.replace(name, text, permissions(folder.stat(name)));
      return { replaced };
    });
  }

  /** A file, an empty folder, or a link itself. */
  delete(path: string): void {
    this.at(path, (folder, name) => {
      folder.at(name, folder.stat(name)?.isDirectory() ? fs.rmdirSync : fs.unlinkSync);
    });
  }

  /** Moves a file or a folder, never onto another. */
  move(from: string, to: string): void {
    const target = this.plainPath(to);
    this.at(from, (source, sourceName) => {
      source.at(sourceName, fs.lstatSync);
      if (isWithin(target, source.pathOf(sourceName))) {
        throw invalidInput(`"${from}" cannot move into itself.`);
      }
      withParent(this.root, target, { create: true }, (folder, name) => {
        // By exact name, so that a change of case works where the file system ignores case.
        const isRecasing = target.toLowerCase() === source.pathOf(sourceName).toLowerCase();
        const taken = isRecasing
          ? folder.entries().some((e) => e.name === name)
          : folder.stat(name);
        if (taken) {
          throw new BridgeError("conflict", `"${to}" exists. Delete it, or choose another name.`);
        }
        source.move(sourceName, folder, name);
      });
    });
  }

  setExecutable(path: string, executable: boolean): void {
    this.at(path, (folder, name) => {
      folder.withFile(name, (descriptor) => fs.fchmodSync(descriptor, executable ? 0o755 : 0o644));
    });
  }

  private at<T>(path: string, use: (folder: Folder, name: string) => T): T {
    return withParent(this.root, this.plainPath(path), { create: false }, use);
  }
}

export function requireSize(content: string): void {
  if (Buffer.byteLength(content) > MAX_FILE_BYTES) {
    throw new BridgeError("too_large", `A file has at most ${MAX_FILE_BYTES} bytes. Split it.`);
  }
}

function permissions(existing: fs.Stats | undefined): number {
  return existing?.isFile() ? existing.mode & 0o777 : 0o666;
}

function shortened(line: string): string {
  if (line.length <= MAX_LINE_CHARS) return line;
  return `${line.slice(0, MAX_LINE_CHARS)}… [${line.length - MAX_LINE_CHARS} more characters]`;
}
