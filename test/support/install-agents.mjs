import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

const folder = fileURLToPath(new URL("./agent-programs", import.meta.url));

function readManifest(...path) {
  const file = join(folder, ...path, "package.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

const upToDate = Object.entries(readManifest().dependencies).every(
  ([name, version]) => readManifest("node_modules", name)?.version === version,
);

if (!upToDate) {
  console.log(
    "Installing the agent programs that the tests run, into test/support/agent-programs.",
  );
  const install = await execa("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], {
    cwd: folder,
    stdio: "inherit",
    reject: false,
  });
  if (install.failed) {
    console.warn("The agent programs could not be installed. Tests that need them will say so.");
  }
}
