import { isAbsolute, resolve } from "node:path";
import type { collaborationMethods } from "../../protocol/collaboration-api";
import { BridgeError } from "../../protocol/errors";
import type { ParsedParamsOf } from "../../protocol/method";
import { UserRepository } from "../../repository/git/user-repository";
import type { Filter } from "./state/filter";

type Request = ParsedParamsOf<typeof collaborationMethods.list>;

export async function filterOf(request: Request): Promise<Filter> {
  const { workspace, elsewhere, status, mode, repository, text } = request;
  return {
    place: workspace === undefined ? undefined : { folders: [workspace].flat(), elsewhere },
    statuses: status === undefined ? undefined : [status].flat(),
    mode,
    repository: repository === undefined ? undefined : await rootOf(repository),
    text,
  };
}

/** A checkout that has since been deleted is still found by its old path. */
async function rootOf(folder: string): Promise<string> {
  if (!isAbsolute(folder)) {
    const message = `The repository "${folder}" is not an absolute path. Give the whole path.`;
    throw new BridgeError("invalid_input", message);
  }
  return UserRepository.open(folder).then(
    ({ root }) => root,
    () => resolve(folder),
  );
}
