import { existsSync, lstatSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { isWithin } from "../files/paths";
import type { Backend, Policy } from "./policy";
import { FORWARDER_FILE, servePorts } from "./ports";
import { installationOf, namesIn } from "./toolchains";

const HOME = "/tmp/home";
const PORTS_DIR = "/run/agent-bridge";
const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];
/** Not all of /etc: it also holds keys, and the tokens of package managers. */
const ETC = [
  ...["alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "os-release", "localtime"],
  ...["passwd", "group", "hosts", "nsswitch.conf", "resolv.conf", "services", "protocols"],
  ...["ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"],
  ...["pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem", "fonts", "mime.types"],
];

export const bubblewrap: Backend = {
  name: "bubblewrap",
  fix:
    "Install bubblewrap (apt install bubblewrap, or dnf install bubblewrap), and allow it to " +
    "create user namespaces: see docs/sandbox.md for Ubuntu 24.04 and containers.",

  systemPaths() {
    const runtimes = namesIn("/etc").filter((name) => /^(java|python)/.test(name));
    return [...SYSTEM, ...[...ETC, ...runtimes].map((name) => join("/etc", name))];
  },

  async launch(argv, policy) {
    const env = { HOME, TMPDIR: "/tmp" };
    if (policy.network || policy.ports.length === 0) {
      return { argv: commandLine(argv, policy, []), env };
    }
    // The sandbox has a loopback of its own, so granted ports cross over on Unix sockets.
    const node = process.execPath;
    const forwarder = [node, join(PORTS_DIR, FORWARDER_FILE), policy.ports.join()];
    const ownFiles = process.versions.electron ? dirname(node) : node;
    const readable = [...policy.readable, ownFiles, ...installationOf(dirname(node), homedir())];
    const mounts = ["--ro-bind", policy.scratch, PORTS_DIR];
    return {
      argv: commandLine([...forwarder, ...argv], { ...policy, readable }, mounts),
      env: { ...env, ELECTRON_RUN_AS_NODE: "1" },
      close: await servePorts(policy.scratch, policy.ports),
    };
  },
};

function commandLine(argv: string[], policy: Policy, moreMounts: string[]): string[] {
  const { root } = policy;
  const readable = outermost(policy.readable.filter(existsSync));
  const hidden = policy.hidden.filter(
    (file) => isRealFile(file) && readable.some((path) => isWithin(file, path)),
  );
  const gitPointer = [join(root, ".git")].filter(isRealFile);
  return [
    "bwrap",
    ...["--unshare-all", "--unshare-user", "--cap-drop", "ALL"],
    ...(policy.network ? ["--share-net"] : []),
    ...["--die-with-parent", "--new-session"],
    ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--dir", HOME],
    ...readable.flatMap((path) => ["--ro-bind", path, path]),
    ...hidden.flatMap((file) => ["--dev-bind", "/dev/null", file]),
    ...[...policy.writable, root].flatMap((path) => ["--bind", path, path]),
    ...gitPointer.flatMap((file) => ["--ro-bind", file, file]),
    ...moreMounts,
    ...["--remount-ro", "/", "--chdir", root, "--", ...argv],
  ];
}

/** Nothing can be mounted inside a read-only mount, and nothing needs to be. */
function outermost(paths: string[]): string[] {
  const unique = [...new Set(paths)];
  return unique.filter((path) => !unique.some((other) => other !== path && isWithin(path, other)));
}

function isRealFile(path: string): boolean {
  return existsSync(path) && lstatSync(path).isFile() && realpathSync(path) === path;
}
