import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename } from "node:path";
import { lockHolder } from "../client/daemon-lock";
import { BridgeError, invalidInput } from "../protocol/errors";
import { chooseInstallation, isNewer, versionOf } from "../client/installation";
import { keepProgram, knownRuntimes, rememberRuntimes } from "../client/kept-program";
import { ensureDaemon } from "../client/launcher";
import type { Environment, Paths } from "../host/paths";
import { copyName } from "../client/program-copy";
import type { SetupReport } from "../protocol/setup-api";
import { VERSION } from "../protocol/version";
import { type Client, findClients } from "./clients";
import { addCommandLink } from "./command-link";
import { launcherScript } from "./launcher-script";
import { agentFolders, bridgeFolders } from "./record";
import { installService } from "./service/steps";
import { type Done, Setup } from "./setup";
import { SKILL } from "./skill";

export async function install(
  paths: Paths,
  env: Environment,
  options: { service?: boolean; dryRun?: boolean },
): Promise<SetupReport> {
  const setup = new Setup(paths, env, options.dryRun ?? false);
  const { kept, record } = setup;
  const folders = bridgeFolders(paths, env);
  requireInstallable(setup, [paths.home, env.PATH ?? "", ...Object.values(folders)]);
  const hasMoved = JSON.stringify(record.folders) !== JSON.stringify(folders);
  const keptCopy = existsSync(kept.current) ? basename(realpathSync(kept.current)) : undefined;

  // First, so that a bad config is refused before anything has changed.
  const wasRunning = lockHolder(paths) !== undefined;
  await setup.change(async () => (await ensureDaemon(paths, env)).close());
  setup.remember({ folders, ...(!wasRunning && { startedDaemon: lockHolder(paths) }) });
  await setup.step("daemon", () => ({
    outcome: wasRunning ? "unchanged" : "added",
    detail: `Serves ${paths.stateDir}`,
  }));

  await setup.step("program", () => installProgram(setup, keptCopy));
  const script = launcherScript(paths.home, folders, agentFolders(env));
  await setup.step("launcher", () => setup.writeOwnFile(kept.launcher, script, 0o755));
  if (setup.failed) return setup.report();

  await setup.step("command", () => addCommandLink(setup));
  for (const client of findClients(paths, env)) {
    await setup.step(`mcp ${client.name}`, () => register(setup, client));
    if (!client.program) continue;
    await setup.step(`skill ${client.name}`, () => setup.writeOwnFile(client.skillFile, SKILL));
  }
  if (options.service || (record.serviceFile && existsSync(record.serviceFile) && hasMoved)) {
    await setup.step("service", () => installService(setup));
  }
  return setup.report();
}

function requireInstallable({ kept }: Setup, pinned: string[]): void {
  if (process.platform === "win32") {
    throw invalidInput(
      "`install` needs Linux, macOS or WSL. On Windows, register `agent-bridge mcp` with each agent by hand.",
    );
  }
  const unwritable = pinned.find((value) => /\p{Cc}/u.test(value));
  if (unwritable) {
    const message = `${JSON.stringify(unwritable)} has a control character, which a launcher or a service cannot hold. Use another folder.`;
    throw invalidInput(message);
  }
  if (existsSync(kept.folder) && !existsSync(kept.record) && readdirSync(kept.folder).length > 0) {
    const message = `${kept.folder} holds files that \`install\` did not put there. Move them away.`;
    throw new BridgeError("conflict", message);
  }
}

async function installProgram(setup: Setup, present: string | undefined): Promise<Done> {
  const { paths, env, kept } = setup;
  const runtimes = knownRuntimes(paths.home);
  if (runtimes[0] !== process.execPath) {
    await setup.change(() => rememberRuntimes(paths.home, [process.execPath, ...runtimes]));
  }

  const installation = chooseInstallation(paths, env);
  const source = isNewer(versionOf(kept.current), versionOf(installation))
    ? kept.current
    : installation;
  const version = versionOf(source) ?? VERSION;
  const detail = `Version ${version}, in ${kept.folder}`;
  if (isNewer(version, VERSION)) {
    setup.notes.push(`The launcher runs version ${version}, which is newer than this one.`);
  }
  if (present === (await copyName(source))) return { outcome: "unchanged", detail };
  await setup.change(() => keepProgram(paths.home, source));
  return { outcome: present ? "updated" : "added", detail };
}

async function register(setup: Setup, client: Client): Promise<Done> {
  const { name, title, movedTo: folder } = client;
  if (!client.program) {
    return {
      outcome: "skipped",
      detail: `${title} was not found. Once you have it, run this again.`,
    };
  }
  const { clients } = setup.record;
  if (!clients.some((known) => known.name === name && known.folder === folder)) {
    setup.remember({ clients: [...clients, { name, folder }] });
  }

  switch (await client.registration()) {
    case "absent":
      setup.makeFolder(client.folder);
      await setup.change(() => client.register());
      return { outcome: "added", detail: `Each new chat in ${title} can use Agent Bridge.` };
    case "ours":
      return { outcome: "unchanged", detail: `Each new chat in ${title} can use Agent Bridge.` };
    case "disabled":
      return { outcome: "kept", detail: `You have switched the server off in ${title}.` };
    default:
      return {
        outcome: "kept",
        detail: `${title} has a server of your own by this name. To get ours, first run: ${name} ${client.removal.join(" ")}`,
      };
  }
}
