import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const here = import.meta.dirname;
const daemonDir = join(here, "../../daemon") + sep;
const SIMULATED = /^(node:(fs|fs\/promises|timers\/promises|crypto)|write-file-atomic|which)$/;

/** Gives daemon/ the files, timers and random bytes of host.ts. */
const simulatedHost = {
  name: "simulated host",
  setup(bundler) {
    bundler.onResolve({ filter: SIMULATED }, ({ path, importer }) =>
      importer.startsWith(daemonDir) ? { path, namespace: "host" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "host" }, ({ path }) => ({
      contents: `module.exports = require("./host").modules["${path}"];`,
      resolveDir: here,
    }));
  },
};

/** Packages stay outside the bundle, and `import` does not add the extension to "semver/valid". */
const filesOfPackages = {
  name: "files of packages",
  setup(bundler) {
    const { resolve } = createRequire(import.meta.url);
    bundler.onResolve({ filter: /^[\w-]+\// }, ({ path }) => ({
      path: pathToFileURL(resolve(path)).href,
      external: true,
    }));
  },
};

function plant({ name, file, right, wrong }) {
  const path = join(daemonDir, file);
  const source = readFileSync(path, "utf8");
  if (source.split(right).length !== 2) {
    throw new Error(`"${name}" no longer fits daemon/${file}. Correct it in planted-bugs.mjs.`);
  }
  const mutated = { contents: source.replace(right, wrong), loader: "ts" };
  const setup = (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, (loaded) => (loaded.path === path ? mutated : undefined));
  return { name, setup };
}

/** Bundles and loads the simulation, with that bug in its copy of the core if one is given. */
export async function loadSimulation(bug) {
  const outfile = join(here, "dist", `${bug?.name.replace(/\W+/g, "-") ?? "simulate"}.mjs`);
  await build({
    entryPoints: [join(here, "simulate.ts")],
    outfile,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    define: { __dirname: JSON.stringify(daemonDir) },
    logLevel: "error",
    plugins: [simulatedHost, filesOfPackages, ...(bug ? [plant(bug)] : [])],
  });
  return import(pathToFileURL(outfile));
}
