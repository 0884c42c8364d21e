import { delimiter } from "node:path";
import { envFileWith, saveSettingsFile } from "../../config/edit";
import { readEnvFile } from "../../config/read-env-file";
import { messageOf } from "../../host/errors";
import { isNetworkVariable } from "../../host/variables";
import { withoutNpmFolders } from "../../client/npm-environment";
import { absoluteFolders, type Environment } from "../../host/paths";
import { ownershipOf } from "../own-file";
import { agentFolders } from "../record";
import type { Done, Setup } from "../setup";
import { serviceManager } from "./manager";

/** Through the shell, because systemd refuses a program whose path has a quote in it. */
export function serviceCommand(launcher: string): string[] {
  return ["/bin/sh", launcher, "run-service"];
}

export async function installService(setup: Setup): Promise<Done> {
  const { paths, env, kept, record } = setup;
  const manager = serviceManager(paths.home, env, record.serviceFile);
  const variables = { PATH: lastingPath(env), ...record.folders, ...agentFolders(env) };
  const text = manager.definition(serviceCommand(kept.launcher), variables);

  await keepNetworkVariables(setup);
  setup.remember({ serviceFile: manager.file });
  const written = await setup.writeOwnFile(manager.file, text);
  if (written.outcome === "kept") return written;
  if (written.outcome === "unchanged" && (await manager.isOn())) return written;
  try {
    await setup.change(() => manager.turnOn());
  } catch (error) {
    const fix =
      "Run this again in a login session, or have another supervisor run `agent-bridge run-service`.";
    throw new Error(`${manager.file} is written, but ${messageOf(error)}\n${fix}`, {
      cause: error,
    });
  }

  setup.notes.push(
    `The service does not have your shell's variables. Put API keys in ${paths.envFile}.`,
  );
  const caveat = manager.caveat();
  if (caveat) setup.notes.push(caveat);
  return written.outcome === "unchanged" ? { ...written, outcome: "updated" } : written;
}

export async function removeService(setup: Setup): Promise<Done> {
  const manager = serviceManager(setup.paths.home, setup.env, setup.record.serviceFile);
  if (ownershipOf(manager.file) !== "ours") {
    const left = await setup.removeOwnFile(manager.file);
    if (left.outcome === "kept")
      setup.notes.push(`If ${manager.file} runs the launcher, remove it.`);
    return left;
  }
  try {
    await setup.change(() => manager.turnOff());
  } catch (error) {
    setup.notes.push(`The service may run until you log out, because ${messageOf(error)}`);
  }
  const removed = await setup.removeOwnFile(manager.file);
  await setup.change(() => manager.forget());
  return removed;
}

/** In the .env and not in the service's file, since a proxy's address may hold a password. */
async function keepNetworkVariables(setup: Setup): Promise<void> {
  const { envFile } = setup.paths;
  const kept = Object.keys(readEnvFile(envFile)).map((name) => name.toUpperCase());
  for (const [name, value] of Object.entries(setup.env)) {
    if (!value || !isNetworkVariable(name) || kept.includes(name.toUpperCase())) continue;
    kept.push(name.toUpperCase());
    await setup.change(() => saveSettingsFile(envFile, envFileWith(envFile, name, value), 0o600));
    setup.notes.push(`The service gets ${name} from ${envFile}. Change it there.`);
  }
}

function lastingPath({ PATH = "" }: Environment): string {
  return [...new Set(absoluteFolders(withoutNpmFolders(PATH)))].join(delimiter);
}
