import type { Environment } from "./paths";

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
