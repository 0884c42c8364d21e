import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { Environment } from "./paths";

const IN_HOME = [
  // Keys, and logins to hosts.
  ...[".ssh", ".gnupg", ".netrc", "_netrc", ".git-credentials", ".pgpass", ".my.cnf", ".env"],
  // Clouds.
  ...[".aws", ".azure", ".kube", ".docker", ".oci", ".terraform.d", ".terraformrc", ".vault-token"],
  // Package registries.
  ...[".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".pypirc", ".pip", ".condarc", ".nuget"],
  ...[".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".bundle/config"],
  ...[".m2/settings.xml", ".gradle/gradle.properties", ".composer", ".cache/huggingface"],
  // Agents.
  ...[".codex", ".claude", ".claude.json", ".pi", ".gemini", ".copilot", ".local/share/opencode"],
  // Keyrings and browsers.
  ...[".local/share/keyrings", ".local/share/kwalletd", ".password-store", ".pki", ".mozilla"],
  // Where any program may keep its login.
  ...[".config", ".var/app", "snap", "Library", "AppData"],
  // Where people export and type their keys.
  ...[".profile", ".bashrc", ".bash_profile", ".zshrc", ".zshenv", ".zprofile"],
  ...[".bash_history", ".zsh_history", ".local/share/fish"],
];

/** Each of these moves one of the above. */
const VARIABLES = [
  ...["CODEX_HOME", "CLAUDE_CONFIG_DIR", "PI_CODING_AGENT_DIR", "XDG_CONFIG_HOME", "GNUPGHOME"],
  ...["AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "KUBECONFIG"],
  ...["DOCKER_CONFIG", "NPM_CONFIG_USERCONFIG"],
];

/**
 * Where the user's credentials are kept. An agent reads only what it is given, so this matters
 * where it is given a folder around them, such as the home folder.
 */
export function credentialPaths(env: Environment = process.env, home = homedir()): string[] {
  const moved = VARIABLES.map((name) => env[name] ?? "").filter((path) => isAbsolute(path));
  return [...IN_HOME.map((path) => join(home, path)), ...moved];
}
