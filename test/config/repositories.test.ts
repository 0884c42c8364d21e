import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectConfig, repositoryConfig } from "../../daemon/config/repositories";
import { scratchFolder } from "../support/scratch";
import { setting } from "./setting";

test("a repository's section is found by ~, and through a link", () => {
  const { load, paths } = setting(`repositories:
  ~/shop/: { test: pnpm test, allow_ports: [5432], read_only: [~/data], sandbox: none }
`);
  const real = scratchFolder();
  symlinkSync(real, join(paths.home, "shop"));
  expect(projectConfig(load(), real, "")?.section.test).toBe("pnpm test");
  expect(repositoryConfig(load(), real)).toMatchObject({
    allow_ports: [5432],
    read_only: [join(paths.home, "data")],
    sandbox: "none",
  });
  expect(repositoryConfig(load(), scratchFolder())).toMatchObject({ sandbox: "auto", env: [] });
});

test("a grant that is not a variable's name is refused", () => {
  const { load } = setting("repositories:\n  ~/shop: { env: [$TOKEN] }\n");
  expect(load).toThrow("must be NAME or NAME=value");
});
