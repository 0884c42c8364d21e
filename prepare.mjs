// npm runs this after `npm ci`, before it packs, and in its clone when it installs from a git URL.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const { env } = process;
const isGlobal = env.npm_config_global === "true" || env.npm_config_location === "global";
const cache = env.npm_config_cache ?? "";
const isInClone =
  isGlobal && existsSync(cache) && realpathSync(".").startsWith(realpathSync(cache));

// For a git URL, npm runs `npm install` in a clone in its cache, to get the build tools. That inherits --global,
// so it fetches nothing, and links the short-lived clone to where the package is about to be unpacked.
if (isInClone) {
  unlinkClone();
  const flags = ["--global=false", "--location=project", "--prefix=.", "--include=dev"];
  node(env.npm_execpath, "ci", ...flags, "--ignore-scripts", "--no-audit", "--no-fund");
}
node("esbuild.mjs");

function unlinkClone() {
  const modules = process.platform === "win32" ? "node_modules" : "lib/node_modules";
  const folder = join(env.npm_config_global_prefix, modules, env.npm_package_name);
  const isLink = existsSync(folder) && lstatSync(folder).isSymbolicLink();
  if (!isLink || realpathSync(folder) !== realpathSync(".")) return;
  unlinkSync(folder);
  mkdirSync(folder);
}

function node(...args) {
  execFileSync(process.execPath, args, { stdio: "inherit" });
}
