import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { buildSync } from "esbuild";
import { installVsix } from "../editor/rig/vsix";

const options = {
  outdir: "test/support/dist",
  bundle: true,
  platform: "node",
  target: "node20",
  logLevel: "warning",
};

/** Process-level tests run the bundles, so they must match the source. */
export default function setup(root) {
  execFileSync(process.execPath, ["esbuild.mjs"], { stdio: "inherit" });
  buildSync({
    entryPoints: {
      "scripted-worker": "test/support/scripted-worker/main.ts",
      "in-host-suite": "test/editor/in-host/suite.ts",
    },
    external: ["vscode"],
    ...options,
  });
  buildSync({
    entryPoints: ["test/support/held-report.ts"],
    ...options,
    format: "esm",
    outExtension: { ".js": ".mjs" },
  });

  const codeServer = process.env.AGENT_BRIDGE_TEST_CODE_SERVER ?? "";
  const testsEditor = root.vitest.projects.some(({ name }) => name === "editor");
  return testsEditor && existsSync(codeServer) ? installVsix(root, codeServer) : undefined;
}
