import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { VERSION } from "../../daemon/protocol/version";
import { PROJECT_ROOT } from "./daemon";

/** The bundler may break a line anywhere, even inside a string. */
const VERSION_IN_BUNDLE = new RegExp([...`="${VERSION}"`].join(String.raw`\\?\n?`));

/** A copy of this build that calls itself another version, as an earlier or later release would. */
export function installationOf(home: string, version: string): string {
  const root = join(home, `installed-${version}`);
  cpSync(join(PROJECT_ROOT, "dist"), join(root, "dist"), { recursive: true });
  writeFileSync(join(root, "package.json"), JSON.stringify({ version }));
  for (const bundle of ["daemon.js", "cli.js"].map((name) => join(root, "dist", name))) {
    const pieces = readFileSync(bundle, "utf8").split(VERSION_IN_BUNDLE);
    expect(pieces).toHaveLength(2);
    writeFileSync(bundle, pieces.join(`="${version}"`));
  }
  return root;
}
