import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import type { Environment } from "../../../protocol/paths";
import { isWithin } from "../files/paths";

interface Manager {
  /** Tells the tool where its folder is, now that HOME is elsewhere. */
  variable?: string;
  /** Under the home folder, unless the variable says otherwise. */
  folder: string;
  /** What may be read. The rest, where tokens are kept, may not. Default: all of it. */
  parts?: string[];
  /** The tool downloads into this folder, so set-up gets one of the workspace's own. */
  downloads?: boolean;
}

const MANAGERS: Manager[] = [
  {
    variable: "PYENV_ROOT",
    folder: ".pyenv",
    parts: ["bin", "libexec", "plugins", "pyenv.d", "shims", "version", "versions"],
  },
  {
    variable: "RBENV_ROOT",
    folder: ".rbenv",
    parts: ["bin", "libexec", "rbenv.d", "shims", "version", "versions"],
  },
  {
    variable: "RUSTUP_HOME",
    folder: ".rustup",
    // It refuses to start unless its working folders exist.
    parts: ["toolchains", "settings.toml", "update-hashes", "downloads", "tmp"],
  },
  { variable: "CARGO_HOME", folder: ".cargo", parts: ["bin", "registry"], downloads: true },
  { variable: "GOMODCACHE", folder: "go/pkg/mod", downloads: true },
  { variable: "UV_PYTHON_INSTALL_DIR", folder: ".local/share/uv/python", downloads: true },
  { variable: "COREPACK_HOME", folder: ".cache/node/corepack", downloads: true },
  { variable: "PLAYWRIGHT_BROWSERS_PATH", folder: ".cache/ms-playwright", downloads: true },
  { variable: "VOLTA_HOME", folder: ".volta", parts: ["bin", "tools", "layout.v3", "layout.v4"] },
  { variable: "PYTHONUSERBASE", folder: ".local", parts: ["lib"] },
  { folder: ".local/share", parts: ["uv/tools", "pipx/venvs", "mise/installs"] },
  { folder: ".local/pipx/venvs" },
];

/** Beside a `bin`, these hold the rest of an installation (nvm, conda, Homebrew); `etc` does not. */
const INSTALLATION_PARTS = ["lib", "lib64", "libexec", "include", "share", "pyvenv.cfg"];
const PACKAGE_PARTS = ["Cellar", "opt", "ssl/cacert.pem", "ssl/cert.pem"];
const GO_PARTS = ["pkg", "src", "go.env", "VERSION"];

export interface Toolchains {
  readable: string[];
  hidden: string[];
  env: Record<string, string>;
}

export interface Host {
  home: string;
  env: Environment;
}

/** The programs on the daemon's PATH, and what they need, without what is kept beside them. */
export function findToolchains(host: Host, downloads?: { dir: string; filling: boolean }) {
  const searchPath = (host.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const found: Toolchains = {
    readable: searchPath.flatMap((entry) => installationOf(entry, host.home)),
    hidden: ["/usr/etc/npmrc", "/usr/local/etc/npmrc", "/usr/pip.conf", "/usr/local/pip.conf"],
    env: { PATH: searchPath.join(delimiter) },
  };

  for (const { variable, folder, parts = [""], downloads: isDownloaded } of MANAGERS) {
    const usersOwn = (variable && host.env[variable]) || join(host.home, folder);
    const readable = parts.map((part) => join(usersOwn, part)).filter(existsSync);
    if (!isWithin(host.home, usersOwn)) found.readable.push(...readable);
    if (!variable) continue;

    const workspaces = isDownloaded && downloads && join(downloads.dir, variable.toLowerCase());
    if (workspaces && (downloads.filling || namesIn(workspaces).length > 0)) {
      found.env[variable] = workspaces;
      found.readable.push(workspaces);
    } else if (readable.length > 0) found.env[variable] = usersOwn;
  }

  const pythons = join(found.env.PYENV_ROOT ?? join(host.home, ".pyenv"), "versions");
  for (const version of namesIn(pythons)) {
    found.hidden.push(join(pythons, version, "pip.conf"), join(pythons, version, ".condarc"));
  }
  return found;
}

/** What a folder of programs needs. Any other folder on the PATH may hold anything. */
export function installationOf(programs: string, home: string): string[] {
  if (!existsSync(programs)) return [];
  return [programs, realpathSync(programs)].flatMap((folder) => {
    if (!/^(s?bin|\.bin|shims)$/.test(basename(folder)) || isWithin(home, folder)) return [];
    const prefix = dirname(folder);
    if (prefix === "/" || isWithin(home, prefix) || basename(prefix) === ".local") return [folder];
    const goParts = existsSync(join(prefix, "pkg", "tool")) ? GO_PARTS : [];
    const parts = [...INSTALLATION_PARTS, ...PACKAGE_PARTS, ...goParts];
    return [folder, ...parts.map((part) => join(prefix, part))];
  });
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
