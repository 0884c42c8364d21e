import { copyFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { existsSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import * as esbuild from "esbuild";

const workers = readdirSync("daemon/workers")
  .map((name) => [`workers/${name}`, `daemon/workers/${name}/main.ts`])
  .filter(([, entry]) => existsSync(entry));

const options = {
  entryPoints: {
    extension: "extension/main.ts",
    daemon: "daemon/main.ts",
    thread: "daemon/thread-main.ts",
    cli: "daemon/surfaces/cli/main.ts",
    mcp: "daemon/surfaces/mcp/main.ts",
    "document-reader": "daemon/collaboration/engine/source/reader-main.ts",
    ...Object.fromEntries(workers),
  },
  outdir: "dist",
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  external: ["vscode"],
  logLevel: "warning",
};

/** Names stay as they are, so that a stack trace in the log can be read. */
const compact = { minifyWhitespace: true, minifySyntax: true, lineLimit: 200 };

const pageOptions = {
  entryPoints: ["page", "compose/composer"].flatMap((name) =>
    ["tsx", "css"].map((type) => `extension/ui/webview/${name}.${type}`),
  ),
  entryNames: "[name]",
  outdir: "dist/webview",
  bundle: true,
  target: "chrome120",
  logLevel: "warning",
};

await mkdir("dist", { recursive: true });
const sqlWasm = createRequire(import.meta.url).resolve("sql.js/dist/sql-wasm.wasm");
await copyFile(sqlWasm, "dist/sql-wasm.wasm");
await writeFile("dist/config.schema.json", JSON.stringify(await configJsonSchema(), null, 2));
await writeFile("dist/details.md", await detailsPage());

if (process.argv.includes("--watch")) {
  const context = await esbuild.context({ ...options, sourcemap: true, logLevel: "info" });
  await (await esbuild.context(pageOptions)).watch();
  await context.watch();
} else {
  await Promise.all([options, pageOptions].map((each) => esbuild.build({ ...each, ...compact })));
  await escapeBeyondAscii("dist/daemon.js");
}

/**
 * esbuild leaves regular expressions as they are written. One curly quote in them makes V8 keep
 * the whole bundle at two bytes a character, which costs an idle daemon 5 MB.
 */
async function escapeBeyondAscii(file) {
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  await writeFile(file, (await readFile(file, "utf8")).replace(/[\u0080-\uffff]/g, escape));
}

/**
 * The README as the VSIX has it. VS Code's details page keeps only pictures and links that have a web
 * address, and there is none. So the picture becomes a table, and Open Manual replaces the links.
 */
async function detailsPage() {
  const picture = await readFile("media/details-picture.md", "utf8");
  return (await readFile("README.md", "utf8"))
    .replace(/<!-- source only -->.*?<!-- end source only -->\s*/gs, "")
    .replace(/^!\[.*\]\(docs\/.*\)$/m, () => picture.trim())
    .replace(/\[([^\]]+)\]\(docs\/[^)]+\)/g, "_$1_");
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
