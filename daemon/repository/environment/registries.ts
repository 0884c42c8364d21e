// The user's registry, proxy and certificate settings, which set-up gets and nothing else does.
import { existsSync, readFileSync, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import type { Environment } from "../../host/paths";
import { namesIn } from "../../host/read";
import { MIN_SECRET_CHARS } from "../../host/secrets";
import type { Host } from "../sandbox/toolchains";

const VARIABLE = new RegExp(
  `^(${[
    String.raw`(https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|NODE_USE_SYSTEM_CA|SSL_CERT_(FILE|DIR)`,
    String.raw`(REQUESTS|CURL)_CA_BUNDLE|NIX_SSL_CERT_FILE|GIT_SSL_CA(INFO|PATH)|DENO_(CERT|TLS_CA_STORE|AUTH_TOKENS)`,
    String.raw`(npm|pnpm|bun)_config_(.*registry|.*_auth.*|.*proxy|ca|cafile|cert|key|strict.ssl|nodedir|\/\/.*)`,
    String.raw`NPM_TOKEN|NODE_AUTH_TOKEN|COREPACK_(NPM_\w+|INTEGRITY_KEYS)|YARN_(REGISTRY|NPM_\w+|HTTP\w+|CA_FILE_PATH)`,
    String.raw`PIP_(\w*INDEX\w*|FIND_LINKS|TRUSTED_HOST|\w*CERT|PROXY|CONFIG_FILE|DEFAULT_TIMEOUT)`,
    String.raw`UV_(\w*INDEX\w*|FIND_LINKS|NATIVE_TLS|INSECURE_HOST|\w+_MIRROR)|POETRY_(HTTP_BASIC|REPOSITORIES|CERTIFICATES)_\w+`,
    String.raw`GO(PROXY|PRIVATE|NOPROXY|NOSUMDB|SUMDB|INSECURE)|CARGO_(REGISTRIES|HTTP|NET)_\w+|RUSTUP_DIST_SERVER`,
    String.raw`BUNDLE_(MIRROR__\w+|\w+__\w+|SSL_\w+)|NuGetPackageSourceCredentials_\w+|MVNW_\w+`,
  ].join("|")})$`,
  "i",
);
/** What a repository's own settings file may ask for by name. */
const REGISTRY_TOKEN = /NPM|NODE_AUTH|REGISTRY|ARTIFACT|NEXUS|PACKAGES/i;

const HOME_FILES = [
  ...[".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".config/pnpm/rc", ".netrc"],
  ...[".pip/pip.conf", ".config/pip/pip.conf", ".config/uv/uv.toml", ".condarc"],
  ...[".config/pypoetry/config.toml", ".config/pypoetry/auth.toml", ".config/go/env"],
  ...[".cargo/config", ".cargo/config.toml", ".cargo/credentials", ".cargo/credentials.toml"],
  ...[".m2/settings.xml", ".m2/settings-security.xml", ".gradle/gradle.properties"],
  ...[".gradle/init.gradle", ".gradle/init.gradle.kts"],
  ...[".bundle/config", ".gemrc", ".nuget/NuGet/NuGet.Config"],
];
const HOME_FOLDERS = [".gradle/init.d"];
const SYSTEM_FILES = ["/etc/npmrc", "/etc/pip.conf", "/etc/uv/uv.toml", "/etc/gemrc"];
/** In the checkout, where they are often ignored because they hold a token. */
export const PROJECT_FILES = [".npmrc", ".yarnrc.yml", "bunfig.toml"];

const SECRET_NAME = String.raw`(?:token|password|passphrase|_auth|secret|AuthIdent)`;
const SECRETS = [
  new RegExp(String.raw`${SECRET_NAME}\w*["']?(?:\s*[=:>]\s*|\s+value=|\s+)["']?([^\s"'<]+)`, "gi"),
  /:\/\/(?:[^\s/:@]*:)?([^\s/@]+)@/g,
  /^BUNDLE_\w+__\w+["']?[=:]\s*["']?(?!https?:)(?:[^\s:"']+:)?([^\s"']+)/gim,
];
const NAMED_FILE =
  /(?:cafile|cainfo|cert|CaFilePath|ca_bundle|find-links)\w*["']?\s*[=:]\s*["']?(\/[^\n"']+)/gi;

export type Registries = ReturnType<typeof findRegistries>;

/** `projectFiles` are the contents of the checkout's own settings, by their paths. */
export function findRegistries({ home, env }: Host, projectFiles: Record<string, string> = {}) {
  const homeFiles: Record<string, string> = {};
  const inFolders = HOME_FOLDERS.flatMap((folder) =>
    namesIn(locationOf(folder, { home, env })).map((name) => `${folder}/${name}`),
  );
  for (const name of [...HOME_FILES, ...inFolders]) {
    const file = locationOf(name, { home, env });
    if (existsSync(file) && statSync(file).isFile()) homeFiles[name] = readFileSync(file, "utf8");
  }

  const asked = [
    ...Object.values(homeFiles).flatMap(variablesIn),
    ...Object.values(projectFiles)
      .flatMap(variablesIn)
      .filter((name) => REGISTRY_TOKEN.test(name)),
  ];
  const variables = Object.entries(env).filter(
    (entry): entry is [string, string] =>
      entry[1] !== undefined && (VARIABLE.test(entry[0]) || asked.includes(entry[0])),
  );

  const sources = [
    ...Object.entries(homeFiles).map(([name, text]) => [`~/${name}`, text] as const),
    ...Object.entries(projectFiles),
    ...variables.map(([name, value]) => [name, `${name}=${value}`] as const),
  ].map(([name, text]) => ({ name, secrets: secretsIn(withVariables(text, variables)) }));
  const named = [
    ...Object.values(homeFiles).flatMap((text) =>
      [...text.matchAll(NAMED_FILE)].map(([, path = ""]) => path.trim()),
    ),
    ...variables.flatMap(([, value]) => value.replace(/^file:\/\//, "").split(delimiter)),
  ];
  return {
    env: Object.fromEntries(variables),
    /** Contents, by their paths in the home folder. */
    homeFiles,
    /** Certificates and folders of packages that the settings name. */
    readable: [
      ...SYSTEM_FILES,
      ...named.filter((path) => isAbsolute(path) && dirname(path) !== "/"),
    ],
    /** To keep out of logs and of what set-up leaves behind. */
    secrets: [...new Set(sources.flatMap(({ secrets }) => secrets))],
    /** The names of the files and variables that hold them. */
    credentials: sources.filter(({ secrets }) => secrets.length > 0).map(({ name }) => name),
  };
}

function locationOf(name: string, { home, env }: Host): string {
  const userConfig = env.NPM_CONFIG_USERCONFIG ?? env.npm_config_userconfig;
  if (name === ".npmrc" && userConfig) return userConfig;
  const [top = "", ...rest] = name.split("/");
  const moved: Environment = {
    ".config": env.XDG_CONFIG_HOME,
    ".cargo": env.CARGO_HOME,
    ".gradle": env.GRADLE_USER_HOME,
  };
  return join(moved[top] || join(home, top), ...rest);
}

const REFERENCE = /\$\{(?:env\.)?(\w+)[^}]*\}/g;

function variablesIn(text: string): string[] {
  return [...text.matchAll(REFERENCE)].map(([, name = ""]) => name);
}

function withVariables(text: string, variables: [string, string][]): string {
  const values = new Map(variables);
  return text.replace(REFERENCE, (_reference, name: string) => values.get(name) ?? "");
}

export function secretsIn(settings: string): string[] {
  const text = settings.replace(/<!--[^]*?-->/g, "").replace(/^\s*[#;].*/gm, "");
  const found = SECRETS.flatMap((pattern) => [...text.matchAll(pattern)]);
  return found.map(([, value = ""]) => value).filter((value) => value.length >= MIN_SECRET_CHARS);
}
