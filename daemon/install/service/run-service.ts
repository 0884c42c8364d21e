// What the service manager runs. It waits while another daemon serves the folder or the user has
// stopped it, and then runs one. When that ends, the manager starts this anew, through the
// launcher, and so on the newest version.
import { setTimeout as delay } from "node:timers/promises";
import { lockHolder } from "../../client/daemon-lock";
import { startInForeground } from "../../client/foreground";
import { daemonCommand } from "../../client/spawn-daemon";
import type { Paths } from "../../host/paths";
import { shellWord } from "../../host/shell-word";
import { wasStoppedDeliberately } from "../../host/state-folder";

const POLL_SECONDS = 2;

type Say = (text: string) => void;

/** For the launcher's shell, which waits in far less memory than Node, and can become the daemon. */
export async function serviceStep(paths: Paths, say: Say): Promise<string> {
  const wait = reasonToWait(paths);
  if (wait) {
    say(wait.reason);
    return `while ${wait.lasts}; do PATH=$PATH:/usr/bin:/bin sleep ${POLL_SECONDS} || exit; done`;
  }

  const { node, options, script, args, cwd, env } = await daemonCommand(
    paths,
    process.env,
    "service",
  );
  const changes = Object.keys({ ...process.env, ...env })
    .filter((name) => /^[a-z_]\w*$/i.test(name) && env[name] !== process.env[name])
    .map((name) =>
      env[name] === undefined ? `unset ${name}` : `export ${name}=${shellWord(env[name])}`,
    );
  const command = [node, ...options, script, ...args].map(shellWord).join(" ");
  return [...changes, `cd ${shellWord(cwd)} || exit`, `exec ${command}`].join("\n");
}

/** Without the launcher. Resolves to the daemon's exit code. */
export async function runService(paths: Paths, say: Say): Promise<number> {
  let said: string | undefined;
  for (let wait = reasonToWait(paths); wait; wait = reasonToWait(paths)) {
    if (wait.reason !== said) say(wait.reason);
    said = wait.reason;
    await delay(POLL_SECONDS * 1000);
  }
  return (await startInForeground(paths)).exited;
}

/** `lasts` is a shell command that succeeds as long as the reason holds. */
function reasonToWait(paths: Paths): { reason: string; lasts: string } | undefined {
  // In this order, because a stop is stored before its daemon lets go of the lock.
  const pid = lockHolder(paths)?.pid;
  if (pid !== undefined) {
    // A signal would also reach a process that has ended and was not yet reaped.
    const lasts =
      process.platform === "linux" ? `[ -e /proc/${pid}/cwd ]` : `kill -0 ${pid} 2>/dev/null`;
    return { reason: `Standing by: a daemon (pid ${pid}) is already running.`, lasts };
  }
  if (!wasStoppedDeliberately(paths)) return undefined;
  const lasts = `[ -e ${shellWord(paths.stoppedFile)} ]`;
  return { reason: "Standing by: the daemon was stopped deliberately.", lasts };
}
