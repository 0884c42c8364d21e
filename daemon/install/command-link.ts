import { existsSync, readlinkSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { basename, delimiter, dirname } from "node:path";
import which from "which";
import { lstatIfPresent, type Ownership } from "./own-file";
import type { Done, Setup } from "./setup";

/** Only people use this link, so a file of theirs in its place breaks nothing. */
export async function addCommandLink(setup: Setup): Promise<Done> {
  const { command, launcher } = setup.kept;
  const ownership = linkOwnership(setup);
  if (ownership === "theirs") {
    return { outcome: "kept", detail: `${command} is not ours. The launcher is ${launcher}` };
  }
  noteIfOutOfReach(setup);
  if (ownership === "ours") return { outcome: "unchanged", detail: command };
  setup.makeFolder(dirname(command));
  await setup.change(() => symlinkSync(launcher, command));
  return { outcome: "added", detail: command };
}

export async function removeCommandLink(setup: Setup): Promise<Done> {
  const { command } = setup.kept;
  const ownership = linkOwnership(setup);
  if (ownership === "absent") return { outcome: "unchanged", detail: `${command} is not there.` };
  if (ownership === "theirs") return { outcome: "kept", detail: `${command} is not ours.` };
  await setup.change(() => rmSync(command));
  return { outcome: "removed", detail: command };
}

function linkOwnership({ kept }: Setup): Ownership {
  const stats = lstatIfPresent(kept.command);
  if (!stats) return "absent";
  return stats.isSymbolicLink() && readlinkSync(kept.command) === kept.launcher ? "ours" : "theirs";
}

function noteIfOutOfReach({ kept, env, notes }: Setup): void {
  const real = (path: string) => (existsSync(path) ? realpathSync(path) : path.replace(/\/+$/, ""));
  const bin = dirname(kept.command);
  const folders = (env.PATH ?? "").split(delimiter);
  const position = folders.map(real).indexOf(real(bin));
  if (position < 0) {
    notes.push(
      `${bin} is not on your PATH. To type \`agent-bridge\`, add this to your shell's profile: export PATH="$HOME/.local/bin:$PATH"`,
    );
    return;
  }
  const path = folders.slice(0, position).join(delimiter);
  const earlier = path && which.sync(basename(kept.command), { path, nothrow: true });
  if (earlier)
    notes.push(`Typing \`agent-bridge\` runs ${earlier}, which is earlier on your PATH.`);
}
