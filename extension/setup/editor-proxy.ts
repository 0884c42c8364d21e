import * as vscode from "vscode";
import { isProxyVariable } from "../../daemon/host/variables";
import type { Environment } from "../../daemon/host/paths";

/** An editor that was started from its icon has no shell's variables, but has its own setting. */
export function withEditorProxy(env: Environment): Environment {
  const http = vscode.workspace.getConfiguration("http");
  // A workspace's own settings must not choose where the bot's token goes.
  const proxy = http.inspect<string>("proxy")?.globalValue;
  const hasOwn = Object.keys(env).some((name) => isProxyVariable(name) && !/^no/i.test(name));
  if (!proxy || hasOwn) return env;
  const direct = [
    "localhost",
    "127.0.0.1",
    ...(http.inspect<string[]>("noProxy")?.globalValue ?? []),
  ];
  return { NO_PROXY: direct.join(","), ...env, HTTPS_PROXY: proxy, HTTP_PROXY: proxy };
}
