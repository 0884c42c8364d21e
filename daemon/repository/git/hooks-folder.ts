import { resolve } from "node:path";
import type { UserRepository } from "./user-repository";

/** In the Git folder: all that `hook install` writes. */
export const REVIEW_HOOKS = "agent-bridge";
/** What Git is pointed at while a review hook is installed. Its hooks call the user's own. */
export const FRONT_FOLDER = `${REVIEW_HOOKS}/hooks`;

/** Where Git looks for hooks, and where it would without `hook install`. */
export async function hooksFolders(user: UserRepository): Promise<{ inUse: string; own: string }> {
  const query = ["config", "-z", "--show-scope", "--type=path", "--get-all", "core.hooksPath"];
  const fields = await user.git.fields(query);
  // The command's scope holds the setting that keeps hooks from running for the bridge.
  const values = fields.filter((_, index) => index % 2 === 1 && fields[index - 1] !== "command");
  const folderOf = (value?: string) => resolve(user.root, value ?? user.sharedPath("hooks"));
  return {
    inUse: folderOf(values.at(-1)),
    own: folderOf(values.findLast((value) => !value.endsWith(`/${FRONT_FOLDER}`))),
  };
}
