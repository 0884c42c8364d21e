import { existsSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { connectToDaemon } from "../client/client";
import { daemonMethods } from "../protocol/daemon-api";
import { isIn } from "../client/installation";
import { stopDaemon } from "../client/launcher";
import { type Environment, type Paths, resolvePaths } from "../host/paths";
import type { SetupReport } from "../protocol/setup-api";
import { readyDaemon } from "../host/state-folder";
import { type Client, findClients } from "./clients";
import { removeCommandLink } from "./command-link";
import { lstatIfPresent, ownershipOf } from "./own-file";
import { readInstallRecord } from "./record";
import { removeService } from "./service/steps";
import { type Done, Setup } from "./setup";

export async function uninstall(
  { home }: Paths,
  starterEnv: Environment,
  options: { dryRun?: boolean },
): Promise<SetupReport> {
  // It undoes what was done then, whichever folders this shell names.
  const env = { ...starterEnv, ...readInstallRecord(home)?.folders };
  const paths = resolvePaths(env);
  const setup = new Setup(paths, env, options.dryRun ?? false);

  for (const client of findClients(paths, env, setup.record.clients)) {
    await setup.step(`mcp ${client.name}`, () => unregister(setup, client));
    await setup.step(`skill ${client.name}`, () => setup.removeOwnFile(client.skillFile));
  }
  await setup.step("daemon", () => stopOwnDaemon(setup));
  await setup.step("service", () => removeService(setup));
  if (setup.failed) {
    setup.notes.push(
      "The launcher stays until the rest is gone. Fix what failed, and run this again.",
    );
    return setup.report();
  }
  await setup.step("command", () => removeCommandLink(setup));
  await setup.step("program", () => removeProgram(setup));

  const data = [paths.stateDir, dirname(paths.configFile), dirname(paths.workspacesDir)];
  const left = data.filter((folder) => existsSync(folder));
  if (left.length > 0) setup.notes.push(`Your data stays in: ${left.join(", ")}`);
  return setup.report();
}

async function unregister(setup: Setup, client: Client): Promise<Done> {
  const { name, title } = client;
  if (!client.program) {
    const byHand = `If it comes back, run: ${name} ${client.removal.join(" ")}`;
    const wasUsed = setup.record.clients.some((known) => known.name === name);
    return {
      outcome: "skipped",
      detail: `${title} was not found. ${wasUsed ? byHand : ""}`.trim(),
    };
  }
  switch (await client.registration()) {
    case "absent":
      return { outcome: "unchanged", detail: `${title} does not have the server.` };
    case "ours":
    case "disabled":
      await setup.change(() => client.unregister());
      return { outcome: "removed", detail: `From the settings of ${title}.` };
    default:
      return { outcome: "kept", detail: `The server of this name in ${title} is your own.` };
  }
}

/** One that the editor or another installation started is theirs to stop. */
async function stopOwnDaemon(setup: Setup): Promise<Done> {
  const { paths, kept, record } = setup;
  const daemon = readyDaemon(paths);
  if (!daemon) return { outcome: "unchanged", detail: "It is not running." };

  const client = await connectToDaemon(paths);
  const { installation } = await client
    .call(daemonMethods.status, {})
    .finally(() => client.close());
  const { pid, identity } = record.startedDaemon ?? {};
  if (!isIn(kept.folder, installation) && (daemon.pid !== pid || daemon.identity !== identity)) {
    return { outcome: "kept", detail: `It was started from ${installation}, and keeps running.` };
  }
  await setup.change(() => stopDaemon(paths));
  return { outcome: "removed", detail: "Unfinished work is paused until the next start." };
}

async function removeProgram(setup: Setup): Promise<Done> {
  const { folder, record, launcher } = setup.kept;
  if (!existsSync(record)) return { outcome: "unchanged", detail: "Nothing is installed." };
  const isEdited = ownershipOf(launcher) === "theirs";
  if (isEdited) setup.notes.push(`${launcher} stays, because you have edited it.`);
  await setup.change(() => {
    const entries = readdirSync(folder).map((name) => join(folder, name));
    const ours = isEdited ? entries.filter((path) => path !== launcher) : [folder];
    for (const path of ours) rmSync(path, { recursive: true });
    const deepestFirst = setup.record.createdFolders.toSorted((a, b) => b.length - a.length);
    for (const made of deepestFirst) {
      if (lstatIfPresent(made)?.isDirectory() && readdirSync(made).length === 0) rmdirSync(made);
    }
  });
  return { outcome: "removed", detail: folder };
}
