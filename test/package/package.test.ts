import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { deadLinks, manualPages } from "../docs/markdown";
import { PROJECT_ROOT, testBridge } from "../support/daemon";
import { lacks, pathOf } from "../support/needs";

/** npm alone runs with the user's own home, for its registry and cache. */
function npm(args: string[], cwd: string, node = process.execPath) {
  // `npm run` passes on settings that tie a command to this checkout.
  const tied = /^npm_(package_|lifecycle_|config_(local_|global_)?prefix$)/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !tied.test(name)));
  const folders = env.PATH!.split(delimiter).filter((folder) => !folder.includes("node_modules"));
  env.PATH = [dirname(node), ...folders].join(delimiter);
  const flags = ["--prefer-offline", "--no-audit", "--no-fund"];
  return execa("npm", [...args, ...flags], { cwd, env, extendEnv: false });
}

/** The files of the checkout as they are now, whether or not they are committed. */
async function cloneInto(folder: string): Promise<void> {
  const git = (cwd: string, ...args: string[]) =>
    execa("git", args, { cwd, env: { GIT_CONFIG_GLOBAL: "/dev/null" } });
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const { stdout } = await git(PROJECT_ROOT, "-c", "safe.directory=*", ...listing);
  for (const name of stdout.split("\0").filter(Boolean)) {
    if (existsSync(join(PROJECT_ROOT, name))) cpSync(join(PROJECT_ROOT, name), join(folder, name));
  }
  await git(folder, "init");
  await git(folder, "add", "--all");
  await git(
    folder,
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.test",
    "commit",
    "-mAll",
  );
}

describe.skipIf(lacks("node20", "node22"))("outside the checkout", () => {
  const sources: Record<string, string> = {};
  let scratch: string;

  beforeAll(async () => {
    scratch = mkdtempSync(join(tmpdir(), "bridge-package-"));
    const clone = join(scratch, "clone");
    await cloneInto(clone);
    sources["a git URL"] = `git+${pathToFileURL(clone).href}`;

    // It has no dist/, so packing has to build.
    symlinkSync(join(PROJECT_ROOT, "node_modules"), join(clone, "node_modules"));
    const { stdout } = await npm(["pack", "--pack-destination", scratch], clone);
    sources["the tarball"] = join(scratch, stdout.split("\n").at(-1)!);
  });
  afterAll(() => rmSync(scratch, { recursive: true, force: true }));

  test.each([
    ["the tarball", 20],
    ["a git URL", 22],
  ] as const)("%s installs on Node %i and runs the demo", async (source, major) => {
    const node = pathOf(`node${major}`);
    const bridge = testBridge();
    delete bridge.env.AGENT_BRIDGE_ROOT;
    rmSync(join(bridge.bin, "node"));
    symlinkSync(node, join(bridge.bin, "node"));
    const prefix = join(bridge.home, "npm prefix");
    await npm(["install", "--global", "--prefix", prefix, sources[source]], bridge.home, node);

    async function run(command: string) {
      const options = { cwd: bridge.home, env: bridge.env, extendEnv: false };
      const { stdout } = await execa(
        join(prefix, "bin/agent-bridge"),
        [command, "--json"],
        options,
      );
      return JSON.parse(stdout);
    }
    const { status, dir } = await run("demo");
    expect(status).toBe("completed");
    expect(readFileSync(join(dir, "final.md"), "utf8")).toMatch(/^# /m);
    const installation = join(prefix, "lib/node_modules/agent-bridge");
    expect(deadLinks(installation, ["README.md", ...manualPages(installation)])).toEqual([]);
    expect(await run("status")).toMatchObject({
      node: expect.stringMatching(`^${major}\\.`),
      installation,
    });
  });
});
