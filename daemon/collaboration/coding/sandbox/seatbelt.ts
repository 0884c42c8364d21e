import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Backend, Policy } from "./policy";

const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes", "/Library/Apple"],
  ...["/System/Volumes/Preboot", "/Library/Developer", "/Library/Frameworks", "/Library/Java"],
  ...["/Applications/Xcode.app", "/private/var/select", "/private/var/db/timezone", "/nix/store"],
  ...["/private/var/db/dyld", "/etc/ssl", "/etc/hosts", "/etc/resolv.conf", "/etc/services"],
  ...["/opt/homebrew/etc/openssl@3", "/opt/homebrew/etc/ca-certificates"],
];
const DEVICES = ["null", "zero", "random", "urandom", "dtracehelper"].map((n) => `/dev/${n}`);
const SERVICES = ["com.apple.system.opendirectoryd.libinfo", "com.apple.system.logger"];
const NETWORK_SERVICES = ["com.apple.trustd.agent", "com.apple.SystemConfiguration.configd"];

export const seatbelt: Backend = {
  name: "seatbelt",
  fix: "/usr/bin/sandbox-exec cannot run inside another sandbox: start the daemon from a terminal.",
  systemPaths: () => SYSTEM,
  launch: (argv, policy) => ({
    argv: ["/usr/bin/sandbox-exec", "-p", seatbeltProfile(policy), ...argv],
    env: { HOME: policy.scratch, TMPDIR: policy.scratch },
  }),
};

/** Of two rules that match, the later one decides. */
export function seatbeltProfile(policy: Policy): string {
  const writable = filters("subpath", [policy.root, policy.scratch, ...policy.writable]);
  const services = policy.network ? [...SERVICES, ...NETWORK_SERVICES] : SERVICES;
  const rule = (head: string, what: string[]) => (what.length > 0 ? [head, ...what] : []);
  const rules = [
    ["version 1"],
    ["deny default"],
    ["allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm"],
    ["allow signal process-info* (target same-sandbox)"],
    ["allow mach-lookup", ...services.map((name) => `(global-name "${name}")`)],
    ['allow file-read* (literal "/")', ...filters("subpath", policy.readable)],
    ['allow file-read* file-write* file-ioctl (subpath "/dev/fd")', ...filters("literal", DEVICES)],
    ["allow file-read* file-write* network-bind network-inbound network-outbound", ...writable],
    rule("deny file-read-data", filters("literal", policy.hidden)),
    rule("deny file-write*", filters("subpath", [join(policy.root, ".git")])),
    ["allow system-socket"],
    ['allow network-bind network-inbound (local ip "localhost:*")'],
    rule("allow network-outbound", destinations(policy)),
  ];
  return rules.flatMap((parts) => (parts.length > 0 ? `(${parts.join(" ")})` : [])).join("\n");
}

function destinations({ network, ports }: Policy): string[] {
  if (network) return ['(remote ip "*:*")', '(literal "/private/var/run/mDNSResponder")'];
  return ports.map((port) => `(remote ip "localhost:${port}")`);
}

/** Seatbelt compares real paths. */
function filters(kind: "subpath" | "literal", paths: string[]): string[] {
  const real = paths.filter(existsSync).map((path) => realpathSync(path));
  return real.map((path) => `(${kind} "${path.replace(/["\\]/g, "\\$&")}")`);
}
