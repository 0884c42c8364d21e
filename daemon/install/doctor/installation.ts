import { existsSync, readFileSync } from "node:fs";
import { isNewer } from "../../client/installation";
import { keptPaths } from "../../client/kept-paths";
import type { Environment, Paths } from "../../host/paths";
import type { Check } from "../../protocol/setup-api";
import { VERSION } from "../../protocol/version";
import { type Client, findClients } from "../clients";
import { ownershipOf } from "../own-file";
import { type InstallRecord, readInstallRecord } from "../record";
import { attempt } from "../run-program";
import { serviceManager } from "../service/manager";
import { SKILL } from "../skill";
import { check, failed, type Finding, ok, skipped, warning } from "./check";

const INSTALL = "Run `agent-bridge install`, or Agent Bridge: Install MCP in the editor.";
const REINSTALL = "Run `install` again, from the extension or the package that you have.";

/** What `install` sets up. */
export function checkInstallation(paths: Paths, env: Environment): Promise<Check>[] {
  const record = readInstallRecord(paths.home);
  return [
    check("launcher", REINSTALL, () => launcher(paths, env, record)),
    ...findClients(paths, env, record?.clients).map((client) =>
      check(`mcp ${client.name}`, `Repair the settings of ${client.title}. ${INSTALL}`, () =>
        registration(client),
      ),
    ),
    check("service", "Run `agent-bridge install --service`.", () => service(paths, env, record)),
  ];
}

async function launcher(paths: Paths, env: Environment, record?: InstallRecord): Promise<Finding> {
  if (!record) return skipped("Not installed.");
  const file = keptPaths(paths.home).launcher;
  const ran = await attempt(file, ["--version"], { ...env, AGENT_BRIDGE_ROOT: undefined });
  if (!ran.ok) return failed(ran.problem, REINSTALL);

  const served = record.folders.AGENT_BRIDGE_STATE;
  if (served !== paths.stateDir) {
    const fix = "To use this one from chats too, run `agent-bridge install` here.";
    return warning(`It uses another state folder: ${served ?? "none"}`, fix);
  }
  const detail = `${file} runs version ${ran.stdout}`;
  return isNewer(VERSION, ran.stdout)
    ? warning(`${detail}, which is older.`, REINSTALL)
    : ok(detail);
}

async function registration(client: Client): Promise<Finding> {
  const { name, title, skillFile } = client;
  if (!client.program) return skipped(`${title} was not found.`);
  const state = await client.registration();
  const replace = `Run \`${name} ${client.removal.join(" ")}\`, then \`agent-bridge install\`.`;
  if (state === "absent")
    return warning(`A chat in ${title} cannot use Agent Bridge yet.`, INSTALL);
  if (state === "disabled") return warning(`The server is switched off in ${title}.`, replace);
  if (state === "theirs") return warning(`${title} has another server by this name.`, replace);
  if (state === "ours" && !existsSync(keptPaths(client.home).launcher)) {
    return failed(`${title} is set to run a launcher that is gone.`, REINSTALL);
  }

  const has = `${title} has the server${state === "by hand" ? " (registered by hand)" : ""}`;
  const skill = ownershipOf(skillFile);
  if (skill === "absent") return warning(`${has}, but not the skill.`, INSTALL);
  if (skill === "theirs") return ok(`${has}, and a skill of your own.`);
  if (readFileSync(skillFile, "utf8") === SKILL) return ok(`${has} and the skill.`);
  return warning(`${has}, and the skill of another version.`, INSTALL);
}

async function service(paths: Paths, env: Environment, record?: InstallRecord): Promise<Finding> {
  const manager = serviceManager(paths.home, env, record?.serviceFile);
  if (!existsSync(manager.file)) {
    return skipped("None. `agent-bridge install --service` has the daemon start at login.");
  }
  if (await manager.isOn())
    return ok(`${manager.file} is running. ${manager.caveat() ?? ""}`.trim());
  return failed(
    `${manager.file} is not running, or is not set to start at login.`,
    `Run \`agent-bridge install --service\`. If it stops again, see \`${manager.inspect}\`.`,
  );
}
