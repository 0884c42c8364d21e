import { copyFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { existsSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import * as esbuild from "esbuild";

const workers = readdirSync("daemon/workers")
  .map((name) => [`workers/${name}`, `daemon/workers/${name}/main.ts`])
  .filter(([, entry]) => existsSync(entry));

/** A third of every bundle would otherwise be zod's messages in languages that we never select. */
const englishZodOnly = {
  name: "english-zod-only",
  setup(build) {
    build.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};

/** Through the named export `z`, all of zod stays in a bundle. As a namespace, only what is used. */
const usedZodOnly = {
  name: "used-zod-only",
  setup(build) {
    build.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(
        'import { z } from "zod"',
        'import * as z from "zod"',
      ),
      loader: "ts",
    }));
  },
};

const options = {
  entryPoints: {
    extension: "extension/main.ts",
    daemon: "daemon/main.ts",
    cli: "daemon/surfaces/cli/main.ts",
    mcp: "daemon/surfaces/mcp/main.ts",
    ...Object.fromEntries(workers),
  },
  outdir: "dist",
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  external: ["vscode"],
  plugins: [englishZodOnly, usedZodOnly],
  logLevel: "warning",
};

/** Names stay as they are, so that a stack trace in the log can be read. */
const compact = { minifyWhitespace: true, minifySyntax: true, lineLimit: 200 };

const pageOptions = {
  entryPoints: ["extension/webview/page.tsx", "extension/webview/page.css"],
  outdir: "dist/webview",
  bundle: true,
  target: "chrome120",
  logLevel: "warning",
};

await mkdir("dist", { recursive: true });
const sqlWasm = createRequire(import.meta.url).resolve("sql.js/dist/sql-wasm.wasm");
await copyFile(sqlWasm, "dist/sql-wasm.wasm");
await writeFile("dist/config.schema.json", JSON.stringify(await configJsonSchema(), null, 2));

if (process.argv.includes("--watch")) {
  const context = await esbuild.context({ ...options, sourcemap: true, logLevel: "info" });
  await (await esbuild.context(pageOptions)).watch();
  await context.watch();
} else {
  await Promise.all([options, pageOptions].map((each) => esbuild.build({ ...each, ...compact })));
  await escapeNonAscii("dist/daemon.js");
}

/**
 * Node keeps a bundle's text in memory, and one wide character doubles its size there. Those that
 * esbuild leaves are in regular expressions.
 */
async function escapeNonAscii(file) {
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  await writeFile(file, (await readFile(file, "utf8")).replace(/[\u0080-\uffff]/g, escape));
}

/** Node 20 cannot import TypeScript, so the module is bundled in memory first. */
async function configJsonSchema() {
  const { outputFiles } = await esbuild.build({
    entryPoints: ["daemon/config/json-schema.ts"],
    bundle: true,
    format: "esm",
    write: false,
  });
  const source = Buffer.from(outputFiles[0].contents).toString("base64");
  return (await import(`data:text/javascript;base64,${source}`)).configJsonSchema;
}
