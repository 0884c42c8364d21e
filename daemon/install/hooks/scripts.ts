// The shell scripts between Git and `agent-bridge hook run`.
import { join } from "node:path";
import { chooseInstallation } from "../../client/installation";
import { keptPaths } from "../../client/kept-paths";
import type { Environment, Paths } from "../../host/paths";
import { shellWord } from "../../host/shell-word";
import { FRONT_FOLDER, REVIEW_HOOKS } from "../../repository/git/hooks-folder";
import { defaults } from "../launcher-script";
import { sealScript } from "../own-file";
import { bridgeFolders } from "../record";

export const CHAIN = "chain";
const OUR_FOLDER = `$(git rev-parse --git-common-dir)/${REVIEW_HOOKS}`;

/** The review comes last, since the user's hook may stage more, and is cheaper to fail. */
export const CHAIN_SCRIPT = `#!/bin/sh
# Runs the hook that is named first, if it exists, and then the review of that name, if any.
theirs=$1
shift
review=\${0%/*}/\${theirs##*/}
run_theirs() { [ ! -x "$theirs" ] || "$theirs" "$@"; }

if [ ! -f "$review" ]; then
  run_theirs "$@"
elif [ "\${theirs##*/}" = pre-push ]; then
  # Both need Git's list of what is pushed.
  pushed=$(cat) || exit
  list() { [ -z "$pushed" ] || printf '%s\\n' "$pushed"; }
  list | run_theirs "$@" || exit
  [ -z "$pushed" ] || list | sh "$review" "$@"
else
  run_theirs "$@" && sh "$review"
fi
`;

/** It looks the user's folder up each time, so that husky or they can still change it. */
export const FRONT_SCRIPT = sealScript(`#!/bin/sh
# Calls your own hook of this name. "agent-bridge hook uninstall" takes it out of the way.
ours=${OUR_FOLDER}
if [ ! -f "$ours/${CHAIN}" ]; then
  echo "$0 was copied from another repository, so it cannot find the hook that it stands for." >&2
  exit 1
fi
own=$(git config --type=path --get-all core.hooksPath | grep -v '/${FRONT_FOLDER}$' | tail -n 1)
sh "$ours/${CHAIN}" "\${own:-\${ours%/*}/hooks}/\${0##*/}" "$@" || exit
`);

export const LEFTHOOK_RC = "lefthook.sh";
/** As lefthook puts it into its hooks, word for word. */
export const LEFTHOOK_RC_WORD = `"${OUR_FOLDER}/${LEFTHOOK_RC}"`;

/** `usersRc` is shell text, as it is to lefthook. */
export function lefthookRcScript(usersRc: string | undefined): string {
  return `# Lefthook's hooks read this first. It runs such a hook again from the start, and then the review.
if [ "$AGENT_BRIDGE_CHAINED" != "$0" ]; then
  export AGENT_BRIDGE_CHAINED="$0"
  exec sh "${OUR_FOLDER}/${CHAIN}" "$0" "$@"
fi
unset AGENT_BRIDGE_CHAINED
${usersRc ? `[ -f ${usersRc} ] && . ${usersRc}\n` : ""}`;
}

/** An update may delete the program that wrote it, so it looks for the one that serves now. */
export function reviewScript(paths: Paths, env: Environment, args: string[]): string {
  const launcher = shellWord(keptPaths(paths.home).launcher);
  const cli = join("dist", "cli.js");
  return `#!/bin/sh
set -- ${args.map(shellWord).join(" ")} -- "$@"
${defaults(bridgeFolders(paths, env)).join("\n")}

[ ! -x ${launcher} ] || exec ${launcher} "$@"
node=${shellWord(process.execPath)}
[ -x "$node" ] || node=node
for root in "$(cat ${shellWord(paths.installationFile)} 2>/dev/null)" ${shellWord(chooseInstallation(paths, env))}; do
  [ ! -f "$root"/${shellWord(cli)} ] || ELECTRON_RUN_AS_NODE=1 exec "$node" "$root"/${shellWord(cli)} "$@"
done
echo "Agent Bridge was not found, so nothing was reviewed. Install it again, or delete $0." >&2
exit 1
`;
}
