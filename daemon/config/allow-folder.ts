import { statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { BridgeError, invalidInput } from "../protocol/errors";
import { configWith, saveSettingsFile, type Setting } from "./edit";
import type { ConfigSource } from "./schema";
import { validate } from "./validate";
import { YamlFile } from "./yaml-file";

/** Adds a folder to an agent's `roots` in the file. */
export function allowFolder(config: ConfigSource, agent: string, folder: string): void {
  if (!isAbsolute(folder) || !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw invalidInput(`${folder} is not the absolute path of a folder.`);
  }
  const names = config.reload().agents.map(({ name }) => name);
  if (!names.includes(agent)) throw new BridgeError("not_found", `There is no agent "${agent}".`);

  const written = validate(new YamlFile(config.path)).agents ?? {};
  // A file that names one agent hides those that were merely found, so it must name them too.
  const found = names.filter((name) => !(name in written));
  const settings = found.map((name): Setting => [["agents", name, "roots"], []]);
  const roots = new Set([...(written[agent]?.roots ?? []), folder]);
  settings.push([["agents", agent, "roots"], [...roots]]);
  saveSettingsFile(config.path, configWith(config.path, settings));
}
