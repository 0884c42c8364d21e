import type { Environment } from "./paths";

/** Those of a Git hook that started the daemon. They would aim any `git` at that repository. */
export const HOOK_VARIABLES = [
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|CONFIG_PARAMETERS|AUTHOR_DATE)$/,
  /^GIT_(OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH)$/,
];

export function withoutHookVariables(env: Environment): Environment {
  const isOfHook = (name: string) => HOOK_VARIABLES.some((pattern) => pattern.test(name));
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isOfHook(name)));
}
