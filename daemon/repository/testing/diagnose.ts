import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import which from "which";
import { excerpt } from "../../present/plain-text";
import { isWithin } from "../files/paths";
import type { Host } from "../sandbox/toolchains";

const NOT_FOUND = /(?:^|: )([\w./+-]+): (?:command )?not found|spawn ([\w.+-]+) ENOENT/m;
const CERTIFICATE =
  /SELF.SIGNED.CERT|UNABLE.TO.(VERIFY|GET).*(CERT|LEAF)|certificate.verify.failed|PKIX|x509:/i;
const LOGIN = /\bE40[13]\b|\b40[13] (Unauthorized|Forbidden)|status code:? 40[13]/i;
const LOCAL_PORT =
  /ECONNREFUSED (?:127\.0\.0\.1|::1):(\d+)|(?:localhost|127\.0\.0\.1)\D{1,30}?(\d{2,5})\b.*refused/i;
const NETWORK =
  /\bENOTFOUND|EAI_AGAIN|ENETUNREACH|ETIMEDOUT|ECONNREFUSED|resolve host|name resolution|unknown ?host|no such host|dns error|Could not (reach|transfer)|Name or service not known/i;
const MISSING_FILE = /ENOENT|No such file|FileNotFound|Cannot find module|could not (open|find)/i;
const MISSING_VALUE = /\b(not set|unset|undefined|missing|required|must be|KeyError)\b/i;
/** npm, Maven and Gradle give the cause first, and end with general advice. */
const START_OF_CAUSE = /^npm error code E|^\[ERROR\] |(?<=^\* What went wrong:\n)/m;
const CAUSE = { lines: 4, chars: 500 };

export interface Failure {
  output: string;
  isSetUp: boolean;
  host: Host;
  /** The user's checkout, and the tree that stood in for it. */
  checkout: string;
  root: string;
  folder: string;
}

/** Why a command fails here that may work in the user's terminal, and what would mend that. */
export function diagnose(failure: Failure): string | null {
  const { output, isSetUp } = failure;
  const lines = output.split("\n").map((line) => line.slice(0, 1000));
  const seen = (pattern: RegExp) => lines.find((line) => pattern.test(line));
  const quoting = (line: string | undefined, fix: string) =>
    line && `${fix} ("${excerpt(line.trim(), 160)}")`;

  const program = NOT_FOUND.exec(seen(NOT_FOUND) ?? "");
  const port = LOCAL_PORT.exec(seen(LOCAL_PORT) ?? "");
  const causes = isSetUp
    ? [
        quoting(
          seen(CERTIFICATE),
          "A certificate is not trusted. Name your authority's file in NODE_EXTRA_CA_CERTS or SSL_CERT_FILE, in the .env beside the config. A `cafile` in npm's settings outranks them.",
        ),
        quoting(
          seen(LOGIN),
          "The registry refused the login. Log in with the package manager, or pass its token on with `env: [NAME]`.",
        ),
        quoting(
          seen(NETWORK),
          "The registry could not be reached. Check its address and your network; a proxy goes in HTTPS_PROXY, in the .env beside the config.",
        ),
      ]
    : [
        port &&
          `It needs a server on this machine. Grant its port with \`allow_ports: [${port[1] ?? port[2] ?? ""}]\`.`,
        quoting(
          seen(NETWORK),
          "It needs the network, which only set-up has. Download in `setup`, or leave those tests out of `test`.",
        ),
      ];
  return (
    [
      program && missingProgram(program[1] ?? program[2] ?? "", failure),
      ...causes,
      missingFile(
        lines.filter((line) => MISSING_FILE.test(line)),
        failure,
      ),
      missingVariable(
        lines.filter((line) => MISSING_VALUE.test(line)),
        failure,
      ),
    ].find(Boolean) ?? null
  );
}

/** The lines of a failed command's output that are most likely to say why. */
export function causeIn(output: string): string {
  const start = output.search(START_OF_CAUSE);
  const lines = output.slice(Math.max(0, start)).trim().split("\n");
  return start < 0
    ? lines.slice(-CAUSE.lines).join("\n").slice(-CAUSE.chars)
    : lines.slice(0, CAUSE.lines).join("\n").slice(0, CAUSE.chars);
}

function missingProgram(name: string, { host }: Failure): string {
  const usersOwn = !name.includes("/") && which.sync(name, { path: host.env.PATH, nothrow: true });
  return usersOwn
    ? `The program ${name} is outside the sandbox. Grant its folder with \`read_only: [${dirname(usersOwn)}]\`.`
    : `The program ${name} was not found. Install it, put it on your PATH, or have \`setup\` install it.`;
}

/** A file that the output names, which the user has and the command did not. */
function missingFile(lines: string[], { checkout, root, folder, host }: Failure) {
  const names = lines.flatMap((line) => [
    ...[...line.matchAll(/["'`]([^"'`]+)["'`]/g)].map(([, name = ""]) => name),
    ...(line.match(/[^\s"'`:]*[/.][^\s"'`:]+/g) ?? []),
  ]);
  for (const name of names.slice(0, 200)) {
    const onHost = name.replace(/^\/tmp\/home(?=\/)/, host.home).replace(root, checkout);
    const path = onHost.startsWith("/") ? onHost : join(checkout, folder, onHost);
    if (!existsSync(path)) continue;
    const inCheckout = relative(checkout, path);
    if (isWithin(path, checkout) && !existsSync(join(root, inCheckout))) {
      return `It needs ${inCheckout}, which is in no commit. Grant it with \`copy: [${inCheckout}]\`, or have \`setup\` or \`build\` make it.`;
    }
    if (!isWithin(path, checkout) && !/^\/(usr|bin|lib|tmp$|proc|dev)/.test(path)) {
      return `It needs ${path}, which is outside the sandbox. Grant it with \`read_only: [${path}]\`.`;
    }
  }
  return undefined;
}

function missingVariable(lines: string[], { host }: Failure) {
  const names = lines.flatMap((line) => line.match(/\b[A-Z][A-Z\d]*(_[A-Z\d]+)+\b/g) ?? []);
  const name = names.find((each) => host.env[each] !== undefined);
  return name && `It may need the variable ${name}. Grant it with \`env: [${name}]\`.`;
}
