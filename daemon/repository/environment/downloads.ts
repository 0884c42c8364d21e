// Where each tool keeps what it downloads, and what a test may do with that.
import { existsSync } from "node:fs";
import { copyFile, lstat, mkdir, readdir, symlink, writeFile } from "node:fs/promises";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { parse, stringify } from "smol-toml";
import * as z from "zod";
import { namesIn, pathsIn, readOptional } from "../../host/read";
import { removeFolder } from "../../host/remove-folder";
import type { Provisions } from "../sandbox/sandbox";
import type { Host } from "../sandbox/toolchains";
import { copyFolder, moveFolder } from "./copy";
import { gradleMirrorsScript } from "./gradle-mirrors";
import type { Registries } from "./registries";

/** Tools rewrite their small files, such as indexes, so those are copied and not linked. */
const MAX_COPIED_BYTES = 4096;

const LINKED = ["registry", "git", "caches", "wrapper"];

interface Cache {
  /** Also the name of its folder. */
  variable: string;
  /** Tests do not see it, can read it, or get a copy because the tool has to write there. */
  tests: "nothing" | "read" | "copy";
  /** The user's own cache, which spares downloading again what they have. It is only read. */
  seed?: { folder: string; parts?: string[]; when?: RegExp; linkAtDepth?: number };
}

const CACHES: Cache[] = [
  { variable: "XDG_CACHE_HOME", tests: "nothing" },
  { variable: "npm_config_cache", tests: "nothing" },
  { variable: "PNPM_HOME", tests: "read" },
  { variable: "BUN_INSTALL_CACHE_DIR", tests: "nothing" },
  { variable: "YARN_GLOBAL_FOLDER", tests: "read" },
  { variable: "CYPRESS_CACHE_FOLDER", tests: "read" },
  { variable: "PUPPETEER_CACHE_DIR", tests: "read" },
  { variable: "BUNDLE_GEMS", tests: "read" },
  { variable: "GOCACHE", tests: "copy" },
  {
    variable: "DENO_DIR",
    tests: "copy",
    seed: { folder: ".cache/deno", parts: ["remote"], when: /\bdeno\b/ },
  },
  {
    variable: "GRADLE_USER_HOME",
    tests: "copy",
    seed: { folder: ".gradle", parts: ["wrapper/dists", "caches/modules-2"], when: /gradle/ },
  },
  {
    variable: "CARGO_HOME",
    tests: "read",
    seed: { folder: ".cargo", parts: ["registry/index", "registry/cache"], when: /cargo/ },
  },
  {
    variable: "GOMODCACHE",
    tests: "read",
    seed: { folder: "go/pkg/mod", parts: ["cache/download"], when: /\bgo\b/ },
  },
  {
    variable: "MAVEN_USER_HOME",
    tests: "read",
    seed: { folder: ".m2", parts: ["repository"], when: /mvn/ },
  },
  {
    variable: "NUGET_PACKAGES",
    tests: "read",
    seed: { folder: ".nuget/packages", when: /dotnet/, linkAtDepth: 2 },
  },
  {
    variable: "COREPACK_HOME",
    tests: "read",
    seed: { folder: ".cache/node/corepack", linkAtDepth: 3 },
  },
  {
    variable: "PLAYWRIGHT_BROWSERS_PATH",
    tests: "read",
    seed: { folder: ".cache/ms-playwright", linkAtDepth: 1 },
  },
  {
    variable: "UV_PYTHON_INSTALL_DIR",
    tests: "read",
    seed: { folder: ".local/share/uv/python", linkAtDepth: 1 },
  },
];

/** So that a tool says at once what it lacks, where it would retry for minutes. */
const OFFLINE = {
  npm_config_offline: "true",
  COREPACK_ENABLE_NETWORK: "0",
  pnpm_config_verify_deps_before_run: "false",
  PIP_NO_INDEX: "1",
  UV_OFFLINE: "1",
  UV_NO_SYNC: "1",
  CARGO_NET_OFFLINE: "true",
  GOPROXY: "off",
};

const QUIET = {
  npm_config_update_notifier: "false",
  npm_config_audit: "false",
  COREPACK_ENABLE_DOWNLOAD_PROMPT: "0",
  DOTNET_CLI_TELEMETRY_OPTOUT: "1",
  DOTNET_NOLOGO: "1",
  // Git's settings cannot be written here, so there is no hook to install.
  HUSKY: "0",
  SKIP_INSTALL_SIMPLE_GIT_HOOKS: "1",
};

/** The download and build caches of one repository. Only set-up writes to them. */
export class Downloads {
  constructor(
    readonly dir: string,
    private readonly host: Host,
  ) {}

  /** The folders that tests see, from `dir`. */
  get shown(): string[] {
    return this.filled("read", "copy").map(({ variable }) => variable);
  }

  async forSetUp(command: string, registries: Registries): Promise<Provisions> {
    const readable = [...registries.readable];
    for (const cache of CACHES) {
      await mkdir(this.folderOf(cache), { recursive: true, mode: 0o700 });
      readable.push(...(await this.seed(cache, command)));
    }
    const store = join(this.dir, "XDG_CACHE_HOME", "pnpm-store");
    const shareable = shareableCargoConfig(registries.homeFiles);
    if (shareable) await writeFile(join(this.dir, "CARGO_HOME/config.toml"), shareable);
    const mirrors = gradleMirrorsScript(registries.homeFiles);
    const initScript = join(this.dir, "GRADLE_USER_HOME/init.gradle");
    await (mirrors ? writeFile(initScript, mirrors) : removeFolder(initScript));

    return {
      env: {
        ...QUIET,
        ...this.variables(CACHES, "setup"),
        // Shows progress, and why a request failed before npm has tried it again for minutes.
        npm_config_loglevel: "http",
        npm_config_fetch_retries: "1",
        npm_config_fetch_retry_mintimeout: "2000",
        // It would otherwise keep its store in the tree, which to it is another disk.
        ...(command.includes("pnpm") && {
          npm_config_store_dir: store,
          pnpm_config_store_dir: store,
        }),
        // These two keep credentials beside their caches, so the caches are linked into the home.
        CARGO_HOME: "~/.cargo",
        GRADLE_USER_HOME: "~/.gradle",
        ...registries.env,
      },
      homeFiles: registries.homeFiles,
      homeLinks: await this.linksInHome(),
      readable: [...readable, ...sourceFolders(shareable)],
      writable: [this.dir],
      secrets: registries.secrets,
    };
  }

  /** `ownDir` holds a tree's copies, from `copyTo`. */
  async forTests(ownDir: string): Promise<Provisions> {
    const read = this.filled("read");
    const copied = CACHES.filter(({ tests }) => tests === "copy");
    const cargoConfig = await readOptional(join(this.dir, "CARGO_HOME/config.toml"));
    return {
      env: {
        ...QUIET,
        ...OFFLINE,
        ...this.variables(read, "tests"),
        ...Object.fromEntries(copied.map(({ variable }) => [variable, join(ownDir, variable)])),
      },
      readable: [
        ...read.map((cache) => this.folderOf(cache)),
        ...this.filled("read", "copy").flatMap((cache) => this.seedFolders(cache)),
        ...sourceFolders(cargoConfig),
      ],
      writable: [ownDir],
    };
  }

  async copyTo(ownDir: string): Promise<void> {
    await removeFolder(ownDir);
    await mkdir(ownDir, { recursive: true });
    for (const cache of this.filled("copy")) {
      await copyFolder(this.folderOf(cache), join(ownDir, cache.variable));
    }
  }

  /** Only from a tree in which nothing but the user's own code has run. */
  async takeBack(ownDir: string): Promise<void> {
    for (const cache of CACHES.filter(({ tests }) => tests === "copy")) {
      const warm = join(ownDir, cache.variable);
      if (namesIn(warm).length === 0) continue;
      await removeFolder(this.folderOf(cache));
      await moveFolder(warm, this.folderOf(cache));
    }
  }

  private folderOf({ variable }: Cache): string {
    return join(this.dir, variable);
  }

  private filled(...uses: Cache["tests"][]): Cache[] {
    // The folders that `linksInHome` makes do not count.
    const isFilled = (folder: string) =>
      namesIn(folder).some(
        (name) => !LINKED.includes(name) || namesIn(join(folder, name)).length > 0,
      );
    return CACHES.filter((cache) => uses.includes(cache.tests) && isFilled(this.folderOf(cache)));
  }

  private variables(caches: Cache[], use: "setup" | "tests"): Record<string, string> {
    const { home, env } = this.host;
    const ours = new Map(caches.map((cache) => [cache.variable, this.folderOf(cache)]));
    const maven = join(ours.get("MAVEN_USER_HOME") ?? join(home, ".m2"), "repository");
    const usersGems = [".gem/ruby", ".local/share/gem/ruby"].flatMap((folder) =>
      pathsIn(join(home, folder)),
    );
    const gems = ours.get("BUNDLE_GEMS");
    ours.delete("BUNDLE_GEMS");
    return {
      ...Object.fromEntries(ours),
      ...(gems && { GEM_HOME: gems }),
      // The empty entry at its end stands for Ruby's own folders.
      GEM_PATH:
        [env.GEM_HOME ?? [], env.GEM_PATH ?? [], usersGems].flat().join(delimiter) + delimiter,
      // Java ignores HOME. Maven notes which mirror each file came from, and then demands that
      // mirror, so set-up does not read the user's notes, and tests do not read those of set-up.
      MAVEN_OPTS: `-Duser.home=~ -Dmaven.repo.local=${maven} -Daether.enhancedLocalRepository.trackingFilename=_${use}.repositories`,
    };
  }

  private async linksInHome(): Promise<Record<string, string>> {
    const links = {
      ".cargo/registry": join(this.dir, "CARGO_HOME/registry"),
      ".cargo/git": join(this.dir, "CARGO_HOME/git"),
      ".gradle/caches": join(this.dir, "GRADLE_USER_HOME/caches"),
      ".gradle/wrapper": join(this.dir, "GRADLE_USER_HOME/wrapper"),
    };
    for (const target of Object.values(links)) await mkdir(target, { recursive: true });
    return links;
  }

  private seedFolders({ variable, seed }: Cache): string[] {
    if (!seed) return [];
    const usersOwn = this.host.env[variable] || join(this.host.home, seed.folder);
    return (seed.parts ?? [""]).map((part) => join(usersOwn, part));
  }

  private async seed(cache: Cache, command: string): Promise<string[]> {
    const { seed } = cache;
    const folders = this.seedFolders(cache);
    if (!seed || seed.when?.test(command) === false) return folders;
    for (const [index, from] of folders.entries()) {
      const to = join(this.folderOf(cache), seed.parts?.[index] ?? "");
      if (existsSync(from)) await linkMissing(from, to, seed.linkAtDepth ?? Infinity);
    }
    return folders;
  }
}

async function linkMissing(from: string, to: string, depth: number): Promise<void> {
  await mkdir(to, { recursive: true });
  const present = new Set(await readdir(to));
  const entries = await readdir(from, { withFileTypes: true });
  const steps = entries.map(async (entry) => {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory() && depth > 1) return linkMissing(source, target, depth - 1);
    if (present.has(entry.name) || /\.(lock|lck|lastUpdated)$|^\.links$/.test(entry.name)) return;
    const isSmall = entry.isFile() && (await lstat(source)).size <= MAX_COPIED_BYTES;
    return isSmall ? copyFile(source, target) : symlink(source, target);
  });
  await Promise.all(steps);
}

const cargoSource = z.object({
  "replace-with": z.string().optional(),
  directory: z.string().optional(),
  "local-registry": z.string().optional(),
  registry: z.string().optional(),
  index: z.string().optional(),
});
const cargoConfig = z.object({
  source: z.record(z.string(), cargoSource).optional(),
  registries: z.record(z.string(), cargoSource).optional(),
});

/** Cargo finds what it has downloaded by the address of its source, so tests need those too. */
function shareableCargoConfig(homeFiles: Record<string, string>): string {
  const text = homeFiles[".cargo/config.toml"] ?? homeFiles[".cargo/config"] ?? "";
  return stringify(readCargoConfig(text))
    .replace(/:\/\/[^\s/@]+@/g, "://")
    .trim();
}

function sourceFolders(config: string): string[] {
  const sources = Object.values(readCargoConfig(config).source ?? {});
  const folders = sources.flatMap((source) => source.directory ?? source["local-registry"] ?? []);
  return folders.filter((folder) => isAbsolute(folder) && dirname(folder) !== "/");
}

/** One that is broken is Cargo's to complain of. */
function readCargoConfig(text: string): z.output<typeof cargoConfig> {
  try {
    return cargoConfig.parse(parse(text));
  } catch {
    return {};
  }
}
