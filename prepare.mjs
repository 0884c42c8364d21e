// npm runs this after `npm ci`, before it packs, and in its clone when it installs from a git URL.
import { execSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

// For a git URL, npm runs `npm install` in a clone in its cache, to get the build tools. That inherits --global,
// so it fetches nothing, and links the short-lived clone to where the package is about to be unpacked.
if (!existsSync("node_modules/esbuild") && isInNpmCache()) {
  unlinkClone();
  const here = "--global=false --location=project --prefix=.";
  npm(`ci ${here} --include=dev --ignore-scripts --no-audit --no-fund`);
}
await import("./esbuild.mjs");

function isInNpmCache() {
  const cache = npm("config get cache");
  return existsSync(cache) && realpathSync(".").startsWith(realpathSync(cache));
}

function unlinkClone() {
  const folder = join(npm("root --global"), "agent-bridge");
  const isLink = existsSync(folder) && lstatSync(folder).isSymbolicLink();
  if (!isLink || realpathSync(folder) !== realpathSync(".")) return;
  unlinkSync(folder);
  mkdirSync(folder);
}

function npm(command) {
  return execSync(`npm ${command}`, { encoding: "utf8" }).trim();
}
