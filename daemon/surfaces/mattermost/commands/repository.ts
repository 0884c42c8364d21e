import { repositoryNamed } from "../../../config/repository-names";
import { isInsideAny, realPathIfAny } from "../../../host/locations";
import { UserRepository } from "../../../repository/git/user-repository";
import { BridgeError } from "../../../protocol/errors";
import { resolveUserPath } from "../../../host/paths";
import type { Services } from "../context";

export type RepositoryServices = Pick<Services, "agents" | "config" | "paths">;

/**
 * The real path of a repository that may be named from chat: one in the config, or one that lies
 * wholly within the agent's folders.
 */
export async function allowedRepository(
  { agents, config, paths }: RepositoryServices,
  agent: string,
  written: string,
): Promise<string> {
  const { workdir, roots } = agents.settings(agent);
  const configured = Object.keys(config.current().repositories);
  const path =
    repositoryNamed(config.current(), written) ?? resolveUserPath(written, paths.home, workdir);

  const folder = realPathIfAny(path);
  if (folder !== undefined && isInsideAny(folder, [workdir, ...roots, ...configured])) {
    // The agents get the whole checkout, which may begin above the folder that was named.
    const root = realPathIfAny((await UserRepository.open(folder)).root) ?? "";
    if (configured.map(realPathIfAny).includes(root) || isInsideAny(root, [workdir, ...roots]))
      return folder;
  }
  throw new BridgeError(
    "unauthorized",
    `${path} is not a repository that chat may use. Name one that is under \`repositories\` in ` +
      `the configuration, or inside ${[workdir, ...roots].join(" or ")}.`,
  );
}
