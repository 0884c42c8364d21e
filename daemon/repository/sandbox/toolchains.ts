import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { absoluteFolders, type Environment } from "../../host/paths";
import { namesIn, pathsIn } from "../../host/read";
import { mapInSlices } from "../../host/slices";
import { isWithin } from "../files/paths";

interface Manager {
  /** Tells the tool where its folder is, now that HOME is elsewhere. */
  variable?: string;
  /** Under the home folder, unless the variable says otherwise. */
  folder?: string;
  /** What may be read. The rest, where tokens are kept, may not. Default: all of it. */
  parts?: string[];
}

const VERSION_MANAGER = ["bin", "libexec", "plugins", "shims", "version", "versions"];

const MANAGERS: Manager[] = [
  { variable: "PYENV_ROOT", folder: ".pyenv", parts: [...VERSION_MANAGER, "pyenv.d"] },
  { variable: "RBENV_ROOT", folder: ".rbenv", parts: [...VERSION_MANAGER, "rbenv.d"] },
  { variable: "NODENV_ROOT", folder: ".nodenv", parts: [...VERSION_MANAGER, "nodenv.d"] },
  {
    variable: "RUSTUP_HOME",
    folder: ".rustup",
    // It refuses to start unless its working folders exist.
    parts: ["toolchains", "settings.toml", "update-hashes", "downloads", "tmp"],
  },
  { variable: "CARGO_HOME", folder: ".cargo", parts: ["bin", "registry", "git/checkouts"] },
  { variable: "GOMODCACHE", folder: "go/pkg/mod" },
  { variable: "UV_PYTHON_INSTALL_DIR", folder: ".local/share/uv/python" },
  { variable: "COREPACK_HOME", folder: ".cache/node/corepack" },
  { variable: "PLAYWRIGHT_BROWSERS_PATH", folder: ".cache/ms-playwright" },
  { variable: "NUGET_PACKAGES", folder: ".nuget/packages" },
  { variable: "VOLTA_HOME", folder: ".volta", parts: ["bin", "tools", "layout.v3", "layout.v4"] },
  { variable: "ASDF_DATA_DIR", folder: ".asdf", parts: [...VERSION_MANAGER, "lib", "installs"] },
  { variable: "MISE_DATA_DIR", folder: ".local/share/mise", parts: ["installs", "shims"] },
  { variable: "PYTHONUSERBASE", folder: ".local", parts: ["lib"] },
  { variable: "DOTNET_ROOT" },
  { variable: "JAVA_HOME" },
  { variable: "GOROOT" },
  { variable: "GEM_HOME" },
  { folder: ".dotnet", parts: ["dotnet", "host", "packs", "sdk", "sdk-manifests", "shared"] },
  { folder: ".local/share", parts: ["uv/tools", "pipx/venvs", "pypoetry/venv", "pnpm/.tools"] },
  { folder: ".local/share", parts: ["gem/ruby", "pnpm/global", "pnpm/nodejs"] },
  { folder: ".local/pipx/venvs" },
  { folder: ".gem/ruby" },
  { folder: ".m2/repository" },
];

/** Beside a `bin`, these hold the rest of an installation (nvm, conda, Homebrew); `etc` does not. */
const INSTALLATION_PART =
  /^(lib|lib64|libexec|include|share|pyvenv\.cfg|Cellar|opt|jmods|release|\w+-conda\w*-linux-gnu)$/;
const TOOLS = `node pnpm yarn bun deno python python3 uv poetry ruby java mvn gradle dotnet go cargo
  zig cmake meson ninja`.split(/\s+/);
const CERTIFICATES = ["ssl/cacert.pem", "ssl/cert.pem"];
const GO_PARTS = ["pkg", "src", "go.env", "VERSION"];
const JAVA_PARTS = ["boot", "conf"];
const LINKS_AT_ONCE = 100;
const SYSTEM_FOLDER = /^\/(usr|bin|sbin|lib\w*|etc|nix)(\/|$)/;
/** Beside the programs of an installation, and may hold a registry's token. */
const SETTINGS = ["etc/npmrc", "pip.conf", ".condarc", "conf/settings.xml"];

export interface Toolchains {
  readable: string[];
  hidden: string[];
  env: Record<string, string>;
}

export interface Host {
  home: string;
  env: Environment;
}

/**
 * The programs on the PATH, and what they need, without what is kept beside them.
 * `named` are further programs, by their whole paths.
 */
export async function findToolchains(
  { home, env }: Host,
  named: string[] = [],
): Promise<Toolchains> {
  const searchPath = absoluteFolders(env.PATH);
  const folders = [...new Set([...searchPath, ...named.map((program) => dirname(program))])];
  const elsewhere = (await Promise.all(folders.map(linkedPrograms))).flat();
  const programFolders = [...new Set([...folders, ...elsewhere.map((path) => dirname(path))])];
  const prefixes = ["/usr", "/usr/local", ...programFolders.map((folder) => dirname(folder))];
  const found: Toolchains = {
    readable: [...programFolders.flatMap((folder) => installationOf(folder, home)), ...elsewhere],
    hidden: ["/etc/maven/settings.xml"],
    env: { PATH: searchPath.join(delimiter) },
  };

  for (const { variable, folder, parts = [""] } of MANAGERS) {
    const usersOwn = (variable && env[variable]) || (folder && join(home, folder));
    if (!usersOwn || isWithin(home, usersOwn)) continue;
    const readable = parts.map((part) => join(usersOwn, part)).filter(existsSync);
    found.readable.push(...readable);
    if (variable && readable.length > 0) found.env[variable] = usersOwn;
  }

  const pythons = join(found.env.PYENV_ROOT ?? join(home, ".pyenv"), "versions");
  prefixes.push(...pathsIn(pythons));
  found.hidden.push(...prefixes.flatMap((prefix) => SETTINGS.map((name) => join(prefix, name))));
  return found;
}

/** Where the links in a folder of programs lead, as conda's `go` and a virtualenv's `python` do. */
async function linkedPrograms(folder: string): Promise<string[]> {
  if (!existsSync(folder) || !(isProgramFolder(folder) || isToolFolder(folder))) return [];
  const entries = await readdir(folder, { withFileTypes: true });
  const links = entries.filter((entry) => entry.isSymbolicLink());
  // An agent's first turn waits for this, and asynchronous calls take three times as long.
  const ways = await mapInSlices(links, ({ name }) => wayOf(join(folder, name)), LINKS_AT_ONCE);
  return ways
    .flat()
    .filter((target) => !SYSTEM_FOLDER.test(target) && dirname(target) !== folder)
    .filter(isProgram);
}

/** Each path that a link leads through, since every one of them has to exist in the sandbox. */
function wayOf(link: string): string[] {
  if (!existsSync(link) || !lstatSync(link).isSymbolicLink()) return [];
  const target = resolve(realpathSync.native(dirname(link)), readlinkSync(link));
  return [target, ...wayOf(target)];
}

/** What a folder of programs needs. Any other folder on the PATH may hold anything. */
export function installationOf(programs: string, home: string): string[] {
  if (!existsSync(programs)) return [];
  return [programs, realpathSync(programs)].flatMap((folder) => {
    if (isWithin(home, folder)) return [];
    if (!isProgramFolder(folder)) {
      return /^\/opt\/./.test(folder) || isToolFolder(folder) ? [folder] : [];
    }
    const prefix = dirname(folder);
    if (prefix === "/" || isWithin(home, prefix) || basename(prefix) === ".local") return [folder];
    const parts = [
      ...namesIn(prefix).filter((name) => INSTALLATION_PART.test(name)),
      ...CERTIFICATES,
      ...(["boot", "release"].some((name) => existsSync(join(prefix, name))) ? JAVA_PARTS : []),
      ...(existsSync(join(prefix, "pkg", "tool")) ? GO_PARTS : []),
      // A program that npm installed needs its own package, and those beside it.
      ...(basename(dirname(prefix)) === "node_modules" ? [".."] : []),
    ];
    return [folder, ...parts.map((part) => join(prefix, part))];
  });
}

function isProgramFolder(folder: string): boolean {
  return /^(s?bin|\.bin|shims|pnpm)$/.test(basename(folder));
}

/** As an archive unpacks, such as zig-0.14/zig, or a folder of nothing but programs and links. */
function isToolFolder(folder: string): boolean {
  const tools = TOOLS.filter((name) => isProgram(join(folder, name)));
  const namesake = /^\.?([a-z]+)([-_.\d]|$)/.exec(basename(folder))?.[1] ?? "";
  if (tools.includes(namesake)) return true;
  return tools.length > 0 && pathsIn(folder).every(isProgram);
}

function isProgram(path: string): boolean {
  const stats = existsSync(path) ? statSync(path) : undefined;
  return stats?.isFile() === true && (stats.mode & 0o111) !== 0;
}
