import { parsePackage } from "../commands/manifest";
import { MODE } from "../git/commit-reader";
import type { Edit, PrivateRepository } from "../git/private-repository";

const LINTER = [
  String.raw`eslint|xo|(semi|ts-)?standard|jshint|tslint|oxlint|oxfmt|biome|prettier|dprint|knip|tsd`,
  String.raw`(tsc|tsgo|vue-tsc)(?=[^&;|\n]*--noEmit)|deno (lint|fmt|check)`,
  String.raw`ruff|flake8|pylint|mypy|pyright|black|rubocop|golangci-lint|cargo (fmt|clippy)`,
].join("|");
const WRAPPER = String.raw`(?:(?:npx|bunx|yarn|pnpm(?: exec)?|uv run|poetry run|bundle exec|\S*python3? -m) )?`;
const STEP = new RegExp(String.raw`(?<=^|&&|;|\n)\s*${WRAPPER}(?:${LINTER})(?=\s|$)[^&;|\n]*`, "g");

/**
 * A linter fails on garbage whether or not any test loads that file. So where it is a step of the
 * test command, it is left out when the daemon finds out what the tests see.
 */
export function withoutLinters(command: string): string {
  return command.replace(STEP, " true ");
}

/** The same for the scripts of a commit's packages. */
export async function editsWithoutLinters({ commits }: PrivateRepository, commit: string) {
  const manifests = await commits.filesNamed(commit, "package.json");
  return manifests.flatMap(({ path, content }): Edit[] => {
    const original = content.toString();
    const linting = Object.entries(parsePackage(original).scripts).flatMap(([name, script]) => {
      const without = typeof script === "string" ? withoutLinters(script) : script;
      return without === script ? [] : [[name, without]];
    });
    if (linting.length === 0) return [];
    const manifest = JSON.parse(original) as { scripts: object };
    Object.assign(manifest.scripts, Object.fromEntries(linting));
    return [{ path, mode: MODE.file, content: Buffer.from(JSON.stringify(manifest, null, 2)) }];
  });
}
