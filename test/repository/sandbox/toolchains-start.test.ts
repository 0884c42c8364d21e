import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolsThatFail } from "../../../daemon/repository/sandbox/probe";
import { Sandbox } from "../../../daemon/repository/sandbox/sandbox";
import { writeFiles } from "../../support/git-repository";
import { lacks } from "../../support/needs";
import { scratchFolder } from "../../support/scratch";
import { noLedger } from "./fixture";

test.skipIf(lacks("bwrap"))(
  "the self-check names a toolchain that cannot start inside",
  async () => {
    const home = scratchFolder();
    writeFiles(home, { "bin/README": "", "elsewhere/version": "1" });
    writeFileSync(join(home, "bin/bun"), `#!/bin/sh\ncat ${home}/elsewhere/version`, {
      mode: 0o755,
    });
    const env = { PATH: `${home}/bin:/usr/bin:/bin` };
    const sandbox = new Sandbox(noLedger, { home, env });

    const failures = await toolsThatFail(env, (command, root) =>
      sandbox.run({ command, root, grants: {}, timeoutMs: 60_000 }),
    );
    expect(failures).toContainEqual(expect.stringMatching(/^bun: .*elsewhere\/version/));
    expect(failures.join()).not.toContain("git:");
  },
);
