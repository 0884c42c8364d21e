import type { PackageJson } from "./manifest";
import type { Finding, NoticeKind } from "./notice";
import type { TestScript } from "./test-script";

const RUNNER_KEYS = ["jest", "mocha", "ava", "tap", "c8", "nyc", "babel"];
const DEPENDENCY_KEYS = /dependencies|^(overrides|resolutions|workspaces|pnpm|packageManager)$/i;
const INSTALL_SCRIPTS = /^(pre|post)?(install|prepare|prepublish)$/;

/** A package.json has three jobs, and a change to one is no change to the others. */
export function packageFindings(
  before: PackageJson,
  after: PackageJson,
  script: TestScript,
): Finding[] {
  const parts: [NoticeKind, (manifest: PackageJson) => Record<string, unknown>][] = [
    ["test_script", ({ scripts }) => pick(scripts, (name) => script.scripts.has(name))],
    ["runner_config", (manifest) => pick(manifest, (key) => RUNNER_KEYS.includes(key))],
    [
      "dependencies",
      (manifest) => ({
        ...pick(manifest, (key) => DEPENDENCY_KEYS.test(key)),
        ...pick(manifest.scripts, (name) => INSTALL_SCRIPTS.test(name)),
      }),
    ],
  ];
  return parts.flatMap(([kind, partOf]): Finding[] => {
    const changes = describeChanges(partOf(before), partOf(after));
    return changes.length > 0 ? [[kind, `${changes.join("; ")}.`, partOf(after)]] : [];
  });
}

/** Such as: dependencies.left-pad: nothing → "1.3.0". */
function describeChanges(before: unknown, after: unknown, name = ""): string[] {
  if (JSON.stringify(before) === JSON.stringify(after)) return [];
  const [was, is] = [before ?? {}, after ?? {}];
  if (isRecord(was) && isRecord(is) && !name.includes(".")) {
    const keys = [...new Set([...Object.keys(was), ...Object.keys(is)])];
    return keys.flatMap((key) => describeChanges(was[key], is[key], name ? `${name}.${key}` : key));
  }
  const show = (value: unknown) => (value === undefined ? "nothing" : JSON.stringify(value));
  return [`${name}: ${show(before)} → ${show(after)}`];
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && !Array.isArray(value);
}

function pick(object: Record<string, unknown>, wanted: (key: string) => boolean) {
  return Object.fromEntries(Object.entries(object).filter(([key]) => wanted(key)));
}
