import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { mapInSlices } from "../../host/slices";
import { MODE, type CommitReader } from "./commit-reader";
import { type Git, isolatedGit } from "./git";
import type { UserRepository } from "./user-repository";

const SETTINGS_FILE = "line-endings.json";

/** How Git treats one file between a commit and the disk. */
export interface Treatment {
  /** Under a clean/smudge filter other than LFS, so what is on the user's disk may be secret. */
  opaque: boolean;
  lfs: boolean;
  /** Whether CRLF becomes LF in a commit. */
  text: "always" | "auto" | "never";
  crlfOnDisk: boolean;
  /** By `linguist-generated`, if that is given. */
  generated?: boolean;
}

interface LineEndings {
  autocrlf: string;
  eol: string;
}

const UNTREATED: Treatment = { opaque: false, lfs: false, text: "never", crlfOnDisk: false };
const NO_CONVERSION: LineEndings = { autocrlf: "false", eol: "lf" };

/**
 * The attributes of one commit and of the user's settings. They are kept in a folder of their own,
 * so that no .gitattributes that an agent writes has a say.
 */
export class Attributes {
  private readonly known = new Map<string, Treatment>();

  constructor(private readonly dir: string) {}

  /** Leaves `dir` absent if no file is treated in any way. */
  static async record(dir: string, user: UserRepository, commits: CommitReader, commit: string) {
    const named = await commits.filesNamed(commit, ".gitattributes");
    const files = named.filter(({ mode }) => mode !== MODE.link);
    const [global, local] = await user.personalRules("attributes");
    const endings: LineEndings = {
      autocrlf: (await user.git.ask(["config", "--type=bool-or-str", "core.autocrlf"])) ?? "false",
      eol: (await user.git.ask(["config", "core.eol"])) ?? "lf",
    };
    if (files.length === 0 && !global && !local && endings.autocrlf === "false") return;

    const contents = [
      ...files.map(({ path, content }) => [join("tree", path), content] as const),
      ["global", global],
      ["tree/.git/info/attributes", local],
      [SETTINGS_FILE, JSON.stringify(endings)],
    ] as const;
    for (const [path, content] of contents) {
      await mkdir(dirname(join(dir, path)), { recursive: true });
      await writeFile(join(dir, path), content);
    }
    await isolatedGit(join(dir, "tree")).text(["init", "-q"]);
  }

  /** Gives a lookup that knows at least these paths. */
  async of(paths: string[]): Promise<(path: string) => Treatment> {
    const unknown = paths.filter((path) => !this.known.has(path));
    if (unknown.length > 0 && existsSync(this.dir)) {
      const git = isolatedGit(join(this.dir, "tree")).with({
        config: [`core.attributesFile=${join(this.dir, "global")}`],
      });
      const settings = await readFile(join(this.dir, SETTINGS_FILE), "utf8");
      const found = await treatments(git, unknown, JSON.parse(settings) as LineEndings);
      for (const [path, treatment] of found) this.known.set(path, treatment);
    }
    return (path) => this.known.get(path) ?? UNTREATED;
  }
}

/** By the attributes that `git` sees in its own work tree. */
export async function treatments(git: Git, paths: string[], endings = NO_CONVERSION) {
  const found = new Map<string, Treatment>();
  if (paths.length === 0) return found;
  const names = ["filter", "text", "eol", "linguist-generated"];
  const input = paths.map((path) => `${path}\0`).join("");
  const fields = await git.fields(["check-attr", "-z", "--stdin", ...names], { input });
  await mapInSlices(paths, (path, index) => {
    // Each answer is three fields: the path, the attribute and its value.
    const [filter = "", text = "", eol = "", generated = ""] = names.map(
      (_, position) => fields[(index * names.length + position) * 3 + 2],
    );
    found.set(path, {
      opaque: !["unspecified", "unset", "lfs"].includes(filter),
      lfs: filter === "lfs",
      ...lineEndingsOf(text, eol, endings),
      ...(generated !== "unspecified" && { generated: ["set", "true"].includes(generated) }),
    });
  });
  return found;
}

function lineEndingsOf(text: string, eol: string, { autocrlf, eol: native }: LineEndings) {
  const namesEol = eol === "lf" || eol === "crlf";
  const isLeftAlone = text === "unspecified" && !namesEol && autocrlf === "false";
  if (text === "unset" || isLeftAlone) return { text: "never", crlfOnDisk: false } as const;

  const crlfByDefault = autocrlf === "true" || (autocrlf === "false" && native === "crlf");
  const isCertain = text === "set" || (text === "unspecified" && namesEol);
  return {
    text: isCertain ? "always" : "auto",
    crlfOnDisk: namesEol ? eol === "crlf" : crlfByDefault,
  } as const;
}

export function toDisk(blob: Buffer, { text, crlfOnDisk }: Treatment): Buffer {
  if (!crlfOnDisk || (text === "auto" && (blob.includes(0) || blob.includes("\r")))) return blob;
  return Buffer.from(blob.toString("latin1").replace(/\r?\n/g, "\r\n"), "latin1");
}

/** As Git does, "auto" leaves a file alone that was committed with CRLF. */
export function toCommit(content: Buffer, { text }: Treatment, committed?: Buffer): Buffer {
  if (text === "never" || !content.includes("\r\n")) return content;
  const normal = Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
  const isExempt = normal.includes(0) || normal.includes("\r") || committed?.includes("\r\n");
  return text === "auto" && isExempt ? content : normal;
}
