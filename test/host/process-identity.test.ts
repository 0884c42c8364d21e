import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { identityFromPs, processIdentity } from "../../daemon/host/process-identity";
import { eventually } from "../support/daemon";
import { scratchFolder } from "../support/scratch";

function start(command: string, ...args: string[]) {
  const child = spawn(command, args, { env: {} });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

describe.each([
  ["this system's way", processIdentity],
  ["ps, as on macOS", identityFromPs],
])("%s", (_way, identityOf) => {
  test("a process keeps its identity while it runs, whatever its name, then has none", async () => {
    const oddName = join(scratchFolder(), "a) Z (b");
    symlinkSync(process.execPath, oddName);
    const child = start(oddName, "-e", "console.log(); process.stdin.resume()");
    const identity = identityOf(child.pid!);
    expect(identity).toMatch(/\d/);
    expect(identity).not.toBe(identityOf(1));

    await once(child.stdout, "data");
    expect(identityOf(child.pid!)).toBe(identity);
    child.kill("SIGKILL");
    await once(child, "exit");
    expect(identityOf(child.pid!)).toBeUndefined();
  });

  test("a zombie counts as dead", async () => {
    const parent = start("/bin/sh", "-c", "/bin/sleep 600 & echo $!; exec /bin/sleep 600");
    const pid = parseInt(String(await once(parent.stdout, "data")));
    // Stopped, the parent cannot reap it even if it is still the shell.
    parent.kill("SIGSTOP");
    expect(identityOf(pid)).toBeDefined();
    process.kill(pid, "SIGKILL");

    await eventually(() => expect(identityOf(pid)).toBeUndefined());
    expect(process.kill(pid, 0)).toBe(true);
  });
});
