import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import type { Backend, Policy } from "./policy";

const HOMEBREW_SETTINGS = ["gitconfig", "openssl@3", "ca-certificates"];
const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes", "/System/iOSSupport"],
  ...["/System/Volumes/Preboot", "/Library/Apple", "/Library/Frameworks", "/Library/Java"],
  ...["/private/etc", "/private/var/db", "/private/var/select", "/nix/store"],
  // Xcode's tools, and the record that their licence was accepted.
  ...["/Applications", "/Library/Developer", "/Library/Preferences"],
  ...HOMEBREW_SETTINGS.map((name) => `/opt/homebrew/etc/${name}`),
];
const DEVICES = ["null", "zero", "random", "urandom", "dtracehelper", "autofs_nowait", "ptmx"];

/** Not the keychain, the user's preferences or Launch Services, which could start any program. */
const SERVICES = [
  ...["system.opendirectoryd.libinfo", "system.opendirectoryd.membership", "bsd.dirhelper"],
  ...["system.logger", "logd", "system.notification_center", "PowerManagement.control"],
  ...["fonts", "FontObjectsServer"],
];
const NETWORK_SERVICES = [
  ...["trustd.agent", "ocspd", "networkd"],
  ...["SystemConfiguration.configd", "SystemConfiguration.DNSConfiguration"],
];

/** By name, so as to leave out kern.procargs2, which gives another process's environment. */
const SYSCTL_PREFIXES = [
  ...["hw.", "machdep.", "net.routetable.", "kern.os", "kern.max", "kern.tcsm_"],
  ...["kern.proc.pid.", "kern.proc.pgrp."],
];
const SYSCTLS = [
  ...["kern.argmax", "kern.bootargs", "kern.boottime", "kern.hostname", "kern.ngroups"],
  ...["kern.secure_kernel", "kern.usrstack64", "kern.version", "kern.willshutdown", "vm.loadavg"],
  ...["kern.sysv.semmns", "security.mac.lockdown_mode_state", "sysctl.proc_cputype"],
];

const GENERAL_RULES = [
  "version 1",
  "deny default",
  "allow process-exec process-fork file-read-metadata file-map-executable",
  "allow ipc-posix-sem ipc-posix-shm system-socket pseudo-tty iokit-get-properties",
  'allow iokit-open (iokit-registry-entry-class "RootDomainUserClient")',
  "deny process-info*",
  "allow signal process-info* mach-priv-task-port (target same-sandbox)",
  'allow sysctl-write (sysctl-name "kern.tcsm_enable")',
  'allow file-read* (literal "/")',
  'allow file-read* file-write* file-ioctl (subpath "/dev/fd")',
  // Only the terminals that it opens itself.
  'allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty"))',
  'allow network-bind network-inbound (local ip "*:*")',
];

export const seatbelt: Backend = {
  name: "seatbelt",
  fix: "/usr/bin/sandbox-exec cannot run inside another sandbox: start the daemon from a terminal.",
  systemPaths: () => SYSTEM,
  launch: async (argv, policy) => ({
    argv: ["/usr/bin/sandbox-exec", "-p", seatbeltProfile(policy, await portsInUse()), ...argv],
    env: {
      HOME: policy.scratch,
      TMPDIR: policy.scratch,
      xcrun_db: join(policy.scratch, "xcrun_db"),
    },
  }),
};

/** Of two rules that match, the later one decides. */
export function seatbeltProfile(policy: Policy, inUse: number[] = []): string {
  const own = [policy.root, policy.scratch, ...policy.writable];
  const writable = paths("subpath", own);
  const services = policy.network ? [...SERVICES, ...NETWORK_SERVICES] : SERVICES;
  const rules = [
    ...GENERAL_RULES,
    ...rule("allow sysctl-read", [
      ...filters("sysctl-name", SYSCTLS),
      ...filters("sysctl-name-prefix", SYSCTL_PREFIXES),
    ]),
    ...rule(
      "allow mach-lookup",
      filters(
        "global-name",
        services.map((name) => `com.apple.${name}`),
      ),
    ),
    ...rule("allow file-read*", paths("subpath", policy.readable)),
    ...rule(
      "allow file-read* file-write* file-ioctl",
      filters(
        "literal",
        DEVICES.map((name) => `/dev/${name}`),
      ),
    ),
    ...rule("allow file-read* file-write* network-bind network-inbound network-outbound", writable),
    ...rule("deny file-read-data", paths("literal", policy.hidden)),
    ...rule("deny file-write*", paths("subpath", [join(policy.root, ".git")])),
    // Or a command could put a link in such a folder's place, and the next would be given its target.
    ...rule("deny file-write-unlink", paths("literal", own)),
    ...networkRules(policy, inUse),
  ];
  return rules.map((text) => `(${text})`).join("\n");
}

/** macOS has one loopback for all. A test may reach its own listeners, but none that was there before. */
function networkRules({ network, ports }: Policy, inUse: number[]): string[] {
  if (network) {
    return rule("allow network-outbound", [
      '(remote ip "*:*")',
      '(literal "/private/var/run/mDNSResponder")',
    ]);
  }
  const local = (numbers: number[]) => numbers.map((port) => `localhost:${port}`);
  return [
    'allow network-outbound (remote tcp "localhost:*")',
    ...rule(
      "deny network-outbound",
      filters("remote tcp", local(inUse.filter((port) => !ports.includes(port)))),
    ),
    ...rule("allow network-outbound", filters("remote ip", local(ports))),
  ];
}

/** Asks both, since lsof sees only the user's own processes, and netstat may be shown nothing. */
async function portsInUse(): Promise<number[]> {
  const listings = await Promise.all([
    execa("/usr/sbin/netstat", ["-an", "-p", "tcp"]),
    execa("/usr/sbin/lsof", ["-nP", "-iTCP", "-sTCP:LISTEN"], { reject: false }),
  ]);
  return listeningPorts(listings.map(({ stdout }) => stdout).join("\n"));
}

export function listeningPorts(listing: string): number[] {
  const found = listing.matchAll(/[.:](\d+)\s+(?:\*\.\*\s+LISTEN|\(LISTEN\))/g);
  return [...new Set([...found].map(([, port]) => Number(port)))];
}

/** With no filter, a rule would cover everything. */
function rule(head: string, what: string[]): string[] {
  return what.length > 0 ? [[head, ...what].join(" ")] : [];
}

function filters(kind: string, values: string[]): string[] {
  return values.map((value) => `(${kind} "${value.replace(/["\\]/g, "\\$&")}")`);
}

/** Seatbelt compares real paths. */
function paths(kind: "subpath" | "literal", given: string[]): string[] {
  return filters(
    kind,
    given.filter(existsSync).map((path) => realpathSync(path)),
  );
}
