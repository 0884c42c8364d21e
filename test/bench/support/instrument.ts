import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, PROJECT_ROOT, type TestBridge } from "../../support/daemon";

/**
 * Has the daemon run some source before the same bundle. That source answers SIGUSR2 by writing
 * JSON to the file, and the function that is returned asks for such an answer.
 */
export function instrument(bridge: TestBridge, sourceFor: (file: string) => string) {
  const root = join(bridge.home, "probed");
  const file = join(root, "reading.json");
  for (const name of ["dist", "package.json"]) {
    cpSync(join(PROJECT_ROOT, name), join(root, name), { recursive: true });
  }
  renameSync(join(root, "dist/daemon.js"), join(root, "dist/probed-daemon.js"));
  writeFileSync(join(root, "dist/daemon.js"), `${sourceFor(file)}\nrequire("./probed-daemon.js");`);
  bridge.env.AGENT_BRIDGE_ROOT = root;

  return () => {
    rmSync(file, { force: true });
    process.kill(bridge.daemonPid()!, "SIGUSR2");
    return eventually(() => JSON.parse(readFileSync(file, "utf8")));
  };
}
