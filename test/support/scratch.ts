import { copyFileSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { onTestFinished } from "vitest";

const SQL_WASM = new URL("../../dist/sql-wasm.wasm", import.meta.url);

/** An empty folder that is removed when the current test ends. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "bridge-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Bundles a test's own TypeScript program, so that it can run as another process. */
export function bundleProgram(entry: URL): string {
  const outfile = join(scratchFolder(), "program.cjs");
  buildSync({ entryPoints: [fileURLToPath(entry)], bundle: true, platform: "node", outfile });
  copyFileSync(SQL_WASM, join(dirname(outfile), "sql-wasm.wasm"));
  return outfile;
}
