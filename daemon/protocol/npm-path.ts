import { basename, delimiter } from "node:path";

const LENT = /[\\/](node_modules[\\/]\.bin|node-gyp-bin)$/;

/**
 * `npm run` and `npx` put the package's tools first on the PATH, and end them with node-gyp's.
 * A `node_modules/.bin` after that is the user's own, such as Yarn's global one.
 */
export function withoutNpmFolders(path: string): string {
  const folders = path.split(delimiter);
  const lastLent = folders.map((folder) => basename(folder)).lastIndexOf("node-gyp-bin");
  return folders.filter((folder, index) => index > lastLent || !LENT.test(folder)).join(delimiter);
}
