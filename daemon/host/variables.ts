// What the variables of an environment are for.
import type { Environment } from "./paths";

/** Those of a Git hook that started the daemon. They would aim any `git` at that repository. */
export const HOOK_VARIABLES = [
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|CONFIG_PARAMETERS|AUTHOR_DATE)$/,
  /^GIT_(OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH)$/,
];

export function withoutHookVariables(env: Environment): Environment {
  const isOfHook = (name: string) => HOOK_VARIABLES.some((pattern) => pattern.test(name));
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isOfHook(name)));
}

/** Each names a file of certificates to trust, for one family of programs or another. */
export const CERTIFICATE_VARIABLES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "CODEX_CA_CERTIFICATE",
];

export function isProxyVariable(name: string): boolean {
  return /^(https?|all|no)_proxy$/i.test(name);
}

/** Whether it says how this machine reaches the network. */
export function isNetworkVariable(name: string): boolean {
  return isProxyVariable(name) || CERTIFICATE_VARIABLES.includes(name);
}

const FOR_SIGNING = "SSH_\\w+|GNUPGHOME|GPG_TTY|(WAYLAND_)?DISPLAY|XAUTHORITY|DBUS_\\w+|XDG_\\w+";
const FOR_PUSHING = "GIT_(SSH|SSL|ASKPASS)\\w*|VSCODE_GIT_\\w+|\\w+_PROXY|SSL_CERT_\\w+";
const FOR_FORGES = "(GH|GLAB|GITLAB)_\\w+|GITHUB_(ENTERPRISE_)?TOKEN";
const NEEDED = new RegExp(`^(PATH|USER|LANG|TZ|${FOR_SIGNING}|${FOR_PUSHING}|${FOR_FORGES})$`, "i");

/** Those by which Git, `gh` and `glab` find the user's keys and logins. */
export function usersVariables(env: Environment): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value !== undefined && NEEDED.test(name) ? [[name, value]] : [],
    ),
  );
}
