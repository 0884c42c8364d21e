import { posix } from "node:path";
import type { z } from "zod";
import type { commandsSchema } from "../../protocol/coding";
import { foldersAbove, isWithin } from "../files/paths";
import type { CommitReader } from "../git/commit-reader";
import { pathsOf } from "../git/scanner";
import { readText } from "./manifest";

/**
 * How a project is installed, built and tested. Each is a line for Bash. Only `setup` has the
 * network, and runs once for a set of manifests. An empty `build` says that nothing has to be
 * built, and `test` is empty while none is known.
 */
export type Commands = z.infer<typeof commandsSchema>;

/** What one ecosystem makes of a project. */
export interface Suggestion {
  /** The file that it goes by. */
  from: string;
  test: string | null;
  setup?: string | null;
  build?: string | null;
}

/** What the user has on their disk. */
export interface Machine {
  checkout: string;
  searchPath: string;
}

export interface Ecosystem {
  /** Its source files. Where several ecosystems fit, the one with the most of them is chosen. */
  sources: RegExp;
  suggest(project: Project, machine: Machine): Promise<Suggestion | undefined>;
}

/** One folder of a commit. */
export class Project {
  /** From this folder. */
  readonly paths: string[];
  private readonly known: Set<string>;

  private constructor(
    readonly folder: string,
    private readonly all: string[],
    private readonly readFromRoot: (path: string) => Promise<string>,
  ) {
    const start = folder === "" ? 0 : folder.length + 1;
    this.paths = all.filter((path) => isWithin(path, folder)).map((path) => path.slice(start));
    this.known = new Set(this.paths);
  }

  static async of(commits: CommitReader, commit: string, folder = ""): Promise<Project> {
    const entries = (await commits.entries(commit)).filter(({ present }) => present);
    const paths = pathsOf(entries);
    const known = new Set(paths);
    const read = async (path: string) => (known.has(path) ? readText(commits, commit, path) : "");
    return new Project(folder, paths, read);
  }

  /** Another folder, named from this one. */
  at(folder: string): Project {
    const path = posix.join(this.folder, folder).replace(/^\.\/?$|\/$/, "");
    return new Project(path, this.all, this.readFromRoot);
  }

  /** This one, and then each folder above it up to the root. */
  upwards(): Project[] {
    const above = this.folder === "" ? [] : ["", ...foldersAbove(this.folder)].reverse();
    return [this, ...above.map((folder) => new Project(folder, this.all, this.readFromRoot))];
  }

  /** The way from here to another folder; "." if it is this one. */
  wayTo(other: Project): string {
    return posix.relative(`/${this.folder}`, `/${other.folder}`) || ".";
  }

  /** The first of these files that it has. */
  find(...names: string[]): string | undefined {
    return names.find((name) => this.known.has(name));
  }

  match(pattern: RegExp): string | undefined {
    return this.paths.find((path) => pattern.test(path));
  }

  /** "" if there is no such file. */
  read(name: string): Promise<string> {
    return this.readFromRoot(posix.join(this.folder, name));
  }
}
