import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { signalTree } from "../../../daemon/host/signal-tree";
import { pathOf } from "../../support/needs";
import { codeServerCommand } from "./vsix";

const STOP_GRACE_MS = 10_000;

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "workbench.enableExperiments": false,
  "workbench.reduceMotion": "on",
  // A page that takes the focus late would close the palette.
  "workbench.quickOpen.closeOnFocusLost": false,
  "window.autoDetectColorScheme": true,
  "telemetry.telemetryLevel": "off",
  "comments.openView": "never",
  "chat.disableAIFeatures": true,
  "extensions.ignoreRecommendations": true,
  "extensions.autoUpdate": false,
  "extensions.autoCheckUpdates": false,
  "security.workspace.trust.enabled": false,
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "js/ts.tsserver.useSyntaxServer": "always",
  "js/ts.tsserver.automaticTypeAcquisition.enabled": false,
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "diffEditor.useInlineViewWhenSpaceIsLimited": false,
};

const SERVER_FLAGS = [
  ...["--auth", "none", "--bind-addr", "127.0.0.1:0"],
  "--disable-telemetry",
  "--disable-update-check",
  "--disable-getting-started-override",
  "--disable-proxy",
  "--ignore-last-opened",
];

export interface CodeServerOptions {
  /** An empty folder for the editor's own files. */
  dir: string;
  /** The whole environment of the editor, and so of the daemon that it starts. */
  env: Record<string, string>;
  settings?: Record<string, unknown>;
}

export interface CodeServer {
  url: string;
  stop(): Promise<void>;
}

/** Starts the real editor's server, with the VSIX that the global set-up has installed. */
export async function startCodeServer(options: CodeServerOptions): Promise<CodeServer> {
  const { dir, settings } = options;
  const dataDir = join(dir, "data");
  mkdirSync(join(dataDir, "User"), { recursive: true });
  writeFileSync(
    join(dataDir, "User", "settings.json"),
    JSON.stringify({ ...QUIET_SETTINGS, ...settings }),
  );

  const { node, args } = codeServerCommand(pathOf("code-server"), dataDir, inject("extensionsDir"));
  // Without VSCODE_CLI the editor takes its PATH from a login shell, and finds the user's own agents.
  const env = { ...options.env, EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };

  const trust = settings?.["security.workspace.trust.enabled"] ? [] : ["--disable-workspace-trust"];
  const server = spawn(node, [...args, ...SERVER_FLAGS, ...trust], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const killGroup = () => signalTree(server.pid!, "SIGKILL");
  process.once("exit", killGroup);
  const exited = once(server, "exit");

  let log = "";
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        log += chunk;
        const address = /HTTP server listening on (\S+)\s/.exec(log)?.[1];
        if (address) resolve(address);
      });
    }
    exited.then(() => reject(new Error(`code-server ended:\n${log}`)), reject);
  });

  async function stop(): Promise<void> {
    signalTree(server.pid!, "SIGTERM");
    const deadline = setTimeout(killGroup, STOP_GRACE_MS);
    await exited;
    clearTimeout(deadline);
    // Extension hosts wait a long time for their window to come back.
    killGroup();
    process.off("exit", killGroup);
  }
  return { url, stop };
}
