import { readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import which from "which";
import { textOf } from "../../host/read";
import { realPathIfAny } from "../../host/locations";

// Codex runs its own binary inside its sandbox, so that must be readable there.

/** What the command leads to. npm puts the binary in a package beside the launcher's. */
export function installationOf(command: string): string[] {
  const found = which.sync(command, { nothrow: true });
  if (!found) return [];
  const program = realpathSync(found);
  const modules = program.indexOf(`${sep}node_modules${sep}`);
  return modules >= 0 ? [join(program.slice(0, modules), "node_modules")] : withHelpers(program);
}

/** What really runs in this process group, which a version manager's shim does not show. */
export function installationRunningIn(group: number): string[] {
  if (process.platform !== "linux") return [];
  const groupOf = (pid: string) => /\) \S \d+ (\d+)/.exec(textOf(`/proc/${pid}/stat`))?.[1];
  return readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid) && groupOf(pid) === String(group))
    .flatMap((pid) => realPathIfAny(`/proc/${pid}/exe`) ?? [])
    .filter((program) => basename(program).includes("codex"))
    .flatMap(withHelpers);
}

function withHelpers(program: string): string[] {
  const around = [dirname(program), dirname(dirname(program))];
  const helpers = around.flatMap((folder) => [
    join(folder, "codex-resources"),
    join(folder, "codex-path"),
  ]);
  return [program, ...helpers];
}
