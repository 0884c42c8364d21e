import { existsSync, lstatSync, realpathSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { namesIn } from "../../host/read";
import { isWithin } from "../files/paths";
import type { Backend, Policy } from "./policy";
import { FORWARDER_FILE, servePorts } from "./ports";
import { installationOf } from "./toolchains";

export const HOME = "/tmp/home";
/** Maven does not start if its settings are an empty file. */
const EMPTY_SETTINGS = "settings.xml";
const PORTS_DIR = "/run/agent-bridge";
const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];
const MORE_SYSTEM = ["/var/lib/gems", "/sys/devices/system/cpu", "/sys/fs/cgroup"];
/** Not all of /etc: it also holds keys, and the tokens of package managers. */
const ETC = [
  ...["alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "os-release", "localtime"],
  ...["passwd", "group", "hosts", "nsswitch.conf", "resolv.conf", "services", "protocols"],
  ...["ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"],
  ...["pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem", "fonts", "mime.types"],
  ...["hostname", "host.conf", "timezone", "shells", "debian_version", "terminfo", "magic"],
];

export const bubblewrap: Backend = {
  name: "bubblewrap",
  fix:
    "Install bubblewrap (apt install bubblewrap, or dnf install bubblewrap), and allow it to " +
    "create user namespaces: see docs/coding.md for Ubuntu 24.04 and containers.",

  systemPaths() {
    const runtimes = namesIn("/etc").filter((name) =>
      /^(java|python|maven|groovy|perl|php|R$)/.test(name),
    );
    return [...SYSTEM, ...MORE_SYSTEM, ...[...ETC, ...runtimes].map((name) => join("/etc", name))];
  },

  async launch(argv, policy) {
    const env = { HOME, TMPDIR: "/tmp" };
    await writeFile(join(policy.scratch, EMPTY_SETTINGS), "<settings/>");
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
  const { root, seenAt = root, moved = [], scratch } = policy;
  const readable = outermost(policy.readable.filter(existsSync));
  const hidden = [...new Set(policy.hidden)].filter(
    (file) => isRealFile(file) && readable.some((path) => isWithin(file, path)),
  );
  const blankFor = (file: string) =>
    file.endsWith(".xml") ? join(scratch, EMPTY_SETTINGS) : "/dev/null";
  const hasGitPointer = isRealFile(join(root, ".git"));
  return [
    "bwrap",
    ...["--unshare-all", "--unshare-user", "--cap-drop", "ALL"],
    ...(policy.network ? ["--share-net"] : []),
    ...["--die-with-parent", "--new-session"],
    ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp"],
    ...["--bind", join(scratch, "home"), HOME],
    ...readable.flatMap((path) => ["--ro-bind", path, path]),
    ...moved.flatMap(({ from, to }) => ["--ro-bind-try", from, to]),
    ...hidden.flatMap((file) => ["--dev-bind", blankFor(file), file]),
    ...policy.writable.flatMap((path) => ["--bind", path, path]),
    ...["--bind", root, seenAt],
    ...(hasGitPointer ? ["--ro-bind", join(root, ".git"), join(seenAt, ".git")] : []),
    ...moreMounts,
    ...["--remount-ro", "/", "--chdir", seenAt, "--", ...argv],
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
