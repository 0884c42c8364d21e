import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    extensionsDir: string;
  }
}

const VSCE = "node_modules/@vscode/vsce/vsce";

/** The program and its first arguments. The `code-server` wrapper would take its Node from the PATH. */
export function codeServerCommand(prefix: string, dataDir: string, extensionsDir: string) {
  const entry = join(prefix, "share/code-server/out/node/entry.js");
  const args = [entry, "--user-data-dir", dataDir, "--extensions-dir", extensionsDir];
  return { node: join(prefix, "bin/node"), args };
}

/** Packages what is in dist/ and installs it as a user would, once for all editors. Gives the clean-up. */
export function installVsix(project: TestProject, codeServer: string): () => void {
  const dir = mkdtempSync(join(tmpdir(), "bridge-vsix-"));
  const vsix = join(dir, "agent-bridge.vsix");
  const flags = ["--no-dependencies", "--allow-missing-repository", "--no-rewrite-relative-links"];
  execFileSync(process.execPath, [VSCE, "package", ...flags, "--out", vsix], { stdio: "pipe" });

  const extensionsDir = join(dir, "extensions");
  const { node, args } = codeServerCommand(codeServer, join(dir, "data"), extensionsDir);
  const env = { HOME: dir, PATH: "/usr/bin:/bin", EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };
  execFileSync(node, [...args, "--install-extension", vsix], { env, stdio: "pipe" });
  project.provide("extensionsDir", extensionsDir);
  return () => rmSync(dir, { recursive: true, force: true });
}
