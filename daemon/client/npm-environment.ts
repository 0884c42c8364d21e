import { basename, delimiter } from "node:path";
import type { Environment } from "../host/paths";

const LENT = /[\\/](node_modules[\\/]\.bin|node-gyp-bin)$/;
const ABOUT_THE_PACKAGE = /^npm_(package_|lifecycle_|config_local_prefix$)/;

/** After `npm start`, agents would otherwise get this clone's tools and package in any project. */
export function withoutNpmAdditions(env: Environment): Environment {
  const own = Object.entries(env).filter(([name]) => !ABOUT_THE_PACKAGE.test(name));
  return { ...Object.fromEntries(own), ...(env.PATH && { PATH: withoutNpmFolders(env.PATH) }) };
}

/**
 * `npm run` and `npx` put the package's tools first on the PATH, and end them with node-gyp's.
 * A `node_modules/.bin` after that is the user's own, such as Yarn's global one.
 */
export function withoutNpmFolders(path: string): string {
  const folders = path.split(delimiter);
  const lastLent = folders.map((folder) => basename(folder)).lastIndexOf("node-gyp-bin");
  return folders.filter((folder, index) => index > lastLent || !LENT.test(folder)).join(delimiter);
}
