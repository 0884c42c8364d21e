import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, realpath, writeFile } from "node:fs/promises";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import which from "which";
import type { Environment } from "../../host/paths";
import { removeFolder } from "../../host/remove-folder";

const SECRET = "outside-the-sandbox";
const TOOLCHAINS = {
  // This reads the system's settings, which `--version` does not.
  git: "init --quiet .",
  python3: '-c "import ssl, tempfile; tempfile.mkdtemp()"',
  go: "version",
  ...Object.fromEntries(["node", "bun", "cargo", "ruby", "cc"].map((tool) => [tool, "--version"])),
};

type Run = (command: string, root: string) => Promise<{ output: string }>;

/**
 * Tries a write, a read and a connection, all to things made here, in the sandbox and then without
 * it: a denial proves nothing unless the same attempt otherwise works. Returns what is wrong.
 */
export async function probe(confined: Run, unconfined: Run): Promise<string | undefined> {
  const dir = await realpath(await mkdtemp(join(tmpdir(), "agent-bridge-probe-")));
  const listener = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  try {
    await once(listener, "listening");
    const root = join(dir, "tree");
    await mkdir(root);
    await writeFile(join(dir, "secret"), SECRET);
    const { port } = listener.address() as AddressInfo;
    const command = `
      echo > inside; cat ../secret; echo > ../outside
      (echo > /dev/tcp/127.0.0.1/${port}) && echo "it connected"`;
    const attempt = async (run: Run) => {
      const { output } = await run(command, root);
      const escapes = {
        "a write": existsSync(join(dir, "outside")),
        "a read": output.includes(SECRET),
        "a connection": /it connected$/m.test(output),
      };
      return { output, escapes: Object.entries(escapes) };
    };

    const inside = await attempt(confined);
    if (!existsSync(join(root, "inside")))
      return `it cannot run a command (${inside.output.trim()})`;
    const allowed = inside.escapes.filter(([, escaped]) => escaped).map(([what]) => what);
    if (allowed.length > 0) return `it let through ${allowed.join(" and ")}`;

    const control = await attempt(unconfined);
    const untested = control.escapes.find(([, escaped]) => !escaped)?.[0];
    return untested && `${untested} fails even without it, so it cannot be checked`;
  } finally {
    listener.close();
    await removeFolder(dir);
  }
}

/** Starts each toolchain on the PATH in the sandbox. Returns a line for each that fails there. */
export async function toolsThatFail(env: Environment, confined: Run): Promise<string[]> {
  const installed = Object.entries(TOOLCHAINS).filter(([tool]) =>
    which.sync(tool, { path: env.PATH, nothrow: true }),
  );
  const attempts = installed.map(
    ([tool, args]) => `said=$(${tool} ${args} 2>&1) || echo "${tool}: \${said##*$'\\n'}"`,
  );
  const root = await realpath(await mkdtemp(join(tmpdir(), "agent-bridge-probe-")));
  try {
    const { output } = await confined(["mkdir tools && cd tools", ...attempts].join("\n"), root);
    return output.split("\n").filter(Boolean);
  } finally {
    await removeFolder(root);
  }
}
