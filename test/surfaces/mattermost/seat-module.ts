import { join } from "node:path";
import { buildSync } from "esbuild";

/** Builds seat.ts into a file that a worker process can import. */
export function seatModule(folder: string): string {
  const outfile = join(folder, "seat.mjs");
  const entryPoints = [join(import.meta.dirname, "seat.ts")];
  buildSync({ entryPoints, outfile, bundle: true, format: "esm", platform: "node" });
  return outfile;
}
