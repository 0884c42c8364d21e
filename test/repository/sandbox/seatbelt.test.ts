import { join } from "node:path";
import { expect, test } from "vitest";
import { listeningPorts, seatbeltProfile } from "../../../daemon/repository/sandbox/seatbelt";
import { writeFiles } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";

// These read the profile's text. Only a Mac can show what it does.

function policyIn(root: string, scratch = root) {
  return { root, scratch, readable: [], hidden: [], writable: [], network: false, ports: [] };
}

test("a path stays text", () => {
  const scratch = scratchFolder();
  const root = join(scratch, '") (allow default) ("');
  writeFiles(root, { ".git": "" });
  expect(seatbeltProfile(policyIn(root, scratch))).toContain(
    `(deny file-write* (subpath "${scratch}/\\") (allow default) (\\"/.git"))`,
  );
});

test("no folder that a command may write can itself be replaced", () => {
  const [root, scratch, cache] = [scratchFolder(), scratchFolder(), scratchFolder()];
  expect(seatbeltProfile({ ...policyIn(root, scratch), writable: [cache] })).toContain(
    `(deny file-write-unlink (literal "${root}") (literal "${scratch}") (literal "${cache}"))`,
  );
});

test("a test's own port is open, and of those in use only the granted", () => {
  const inUse = listeningPorts(`
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp46      0      0  *.6379                 *.*                    LISTEN
tcp4       0      0  10.0.0.2.50123         10.0.0.9.443           ESTABLISHED
node    512 ada   23u  IPv6 0x1      0t0  TCP [::1]:3000 (LISTEN)`);
  const profile = seatbeltProfile({ ...policyIn(scratchFolder()), ports: [5432] }, inUse);
  expect(profile.split("\n").filter((line) => line.includes("(remote"))).toEqual([
    '(allow network-outbound (remote tcp "localhost:*"))',
    '(deny network-outbound (remote tcp "localhost:6379") (remote tcp "localhost:3000"))',
    '(allow network-outbound (remote ip "localhost:5432"))',
  ]);
});

test("no rule gives another process's environment, the keychain, or everything of a kind", () => {
  const profile = seatbeltProfile(policyIn(scratchFolder()));
  const prefixes = [...profile.matchAll(/sysctl-name(?:-prefix)? "(.*?)"/g)].map(
    ([, name]) => name,
  );
  expect(prefixes).toContain("hw.");
  expect(prefixes.filter((prefix) => "kern.procargs2".startsWith(prefix))).toEqual([]);
  expect(profile).not.toMatch(/SecurityServer|securityd|launchservices/);
  expect(profile).not.toMatch(/\(allow [^(]*(sysctl-read|network-outbound|file-read\*)[^(]*\)/);
});
