import { keptPaths } from "../client/kept-paths";
import { shellWord } from "../host/shell-word";
import { sealScript } from "./own-file";

type Variables = Record<string, string>;

const IS_RECENT =
  "const [major, minor] = process.versions.node.split(/[.]/); process.exit(major * 1000 + +minor >= 20019 ? 0 : 1)";

/** Of version managers and of editors' remote hosts, relative to the home. */
const NODES_IN_HOME = [
  ".nvm/versions/node/*/bin/node",
  ".local/share/fnm/aliases/default/bin/node",
  ".local/share/mise/installs/node/*/bin/node",
  ".asdf/installs/nodejs/*/bin/node",
  ".volta/tools/image/node/*/bin/node",
  ".*-server/cli/servers/*/server/node",
  ".*-server/bin/*/node",
  ".*-server/bin/*/*/node",
];
const SYSTEM_NODES = ["/opt/homebrew/bin/node", "/usr/local/bin/node", "/usr/bin/node"];

/** It works with any PATH. */
export function launcherScript(home: string, bridge: Variables, agents: Variables): string {
  const inHome = NODES_IN_HOME.map((pattern) => `"$home"/${pattern}`);
  const candidates = ['"$(command -v node)"', ...inHome, ...SYSTEM_NODES];
  const forMcp = defaults(agents).map((line) => `[ "$1" != mcp ] || ${line}`);
  return sealScript(`#!/bin/sh
# Runs the newest Agent Bridge that has been used here.
home=${shellWord(home)}
kept=${shellWord(keptPaths(home).folder)}

# The folders that were in use at the install. An MCP client may pass on hardly any variables.
${[...defaults(bridge), ...forMcp].join("\n")}

root=\${AGENT_BRIDGE_ROOT:-$kept/current}
case $root in "~/"*) root=$home/\${root#??} ;; esac
if [ ! -f "$root/dist/cli.js" ]; then
  printf 'agent-bridge: %s has no dist/cli.js. Correct AGENT_BRIDGE_ROOT, or install again.\\n' "$root" >&2
  exit 127
fi

# Makes an editor's runtime act as Node.
export ELECTRON_RUN_AS_NODE=1

find_node() {
  # An install moves Agent Bridge to the Node on the PATH, unless that one's storage is the slow kind.
  if [ "$1" = install ] && node=$(command -v node); then
    "$node" -e 'require("node:sqlite")' </dev/null >/dev/null 2>&1 && return
  fi
  if [ -r "$kept/runtimes" ]; then
    while IFS= read -r node; do
      [ -x "$node" ] && return
    done <"$kept/runtimes"
  fi
  for node in ${candidates.join(" \\\n    ")}; do
    [ -x "$node" ] && "$node" -e ${shellWord(IS_RECENT)} </dev/null >/dev/null 2>&1 && return
  done
  echo "agent-bridge: no Node 20.19 or later was found. Install one, or open the editor once." >&2
  exit 127
}

find_node "$1"
if [ "$*" = run-service ]; then
  # This shell becomes the daemon, or waits for its turn, so that the service is one process.
  step=$("$node" "$root/dist/cli.js" run-service --as-shell) || exit
  eval "$step"
  exec /bin/sh "$0" run-service
fi
exec "$node" "$root/dist/cli.js" "$@"
`);
}

export function defaults(variables: Variables): string[] {
  return Object.entries(variables).map(
    ([name, value]) => `[ -n "\${${name}+set}" ] || export ${name}=${shellWord(value)}`,
  );
}
