import { posix } from "node:path";
import { hashOf } from "../../host/sha256";
import type { CommitReader, FileChange } from "../git/commit-reader";
import { parsePackage } from "./manifest";
import type { Finding, Notice, NoticeKind } from "./notice";
import { packageFindings } from "./package-changes";
import { type Commands, Project } from "./project";
import { SOURCE_FILE, testFindings } from "./test-files";
import { traceTestScript, type TestScript } from "./test-script";

const named = (...names: string[]) => new RegExp(`(^|/)(${names.join("|")})$`);

const RUNNER_CONFIG = named(
  "(vitest|vite|jest|playwright|cypress|ava|karma|babel)\\.(config|conf|setup|workspace)\\.[\\w.]+",
  "\\.(mocharc|nycrc|c8rc|taprc|babelrc|coveragerc)[\\w.]*|setupTests\\.\\w+|tsconfig[\\w.]*\\.json",
  "(conftest|sitecustomize|usercustomize)\\.py|\\.?pytest\\.(ini|toml)|tox\\.ini|noxfile\\.py",
  "pyproject\\.toml|setup\\.cfg|Cargo\\.toml|build\\.rs|nextest\\.toml|\\.rspec",
);
export const DEPENDENCIES = named(
  "package-lock\\.json|npm-shrinkwrap\\.json|pnpm-(lock|workspace)\\.yaml|yarn\\.lock|bun\\.lockb?",
  "\\.npmrc|\\.yarnrc(\\.yml)?|\\.pnpmfile\\.cjs",
  "pyproject\\.toml|setup\\.(py|cfg)|(uv|poetry|pdm)\\.lock|uv\\.toml|Pipfile(\\.lock)?",
  "[\\w.-]*(requirements|constraints)(/?[\\w.-]*)\\.(txt|in)|environment\\.ya?ml",
  "Cargo\\.(toml|lock)|go\\.(mod|sum|work)|Gemfile(\\.lock)?|composer\\.(json|lock)",
  "[\\w.-]+\\.(gemspec|(cs|fs|vb)proj|wrap)|packages\\.lock\\.json|Directory\\.\\w+\\.props|deno\\.(jsonc?|lock)",
  "pom\\.xml|(build|settings)\\.gradle(\\.kts)?|libs\\.versions\\.toml|gradle-wrapper\\.properties",
);
/** Settings with which a package manager runs something else in place of the script. */
const LAUNCHER_CONFIG = named("\\.npmrc|\\.yarnrc(\\.yml)?|pnpm-workspace\\.yaml");
const LAUNCHER_SETTING = /script.?shell|node.?options|ignore.?scripts|yarn.?path|workspace|config/i;
const CARGO_CONFIG = named("\\.cargo/config(\\.toml)?");

/** What a reviewer or the user should know about how a change bears on its own tests. */
export async function reviewChanges(
  commits: CommitReader,
  { base, commit }: { base: string; commit: string },
  { folder, test, build, checks }: Commands,
): Promise<Notice[]> {
  const gateCommands = [test, build ?? "", ...Object.values(checks)].join("\n");
  const trace = async (at: string) => {
    return traceTestScript(gateCommands, folder, await Project.of(commits, at));
  };
  const [was, is] = [await trace(base), await trace(commit)];
  const script: TestScript = {
    scripts: new Set([...was.scripts, ...is.scripts]),
    files: new Set([...was.files, ...is.files]),
  };

  const changes = await commits.changes(base, commit);
  const isRead = (path: string) =>
    SOURCE_FILE.test(path) || isPackage(path) || LAUNCHER_CONFIG.test(path);
  const blobs = await commits.blobsOf(
    changes.filter(({ path, oldPath, binary }) => !binary && [path, oldPath].some(isRead)),
  );
  const textOf = (version: FileChange["after"]) =>
    new TextDecoder().decode(version ? blobs.get(version.id) : undefined);

  return changes.flatMap((file) => {
    const notices = (path: string, findings: Finding[]) =>
      findings.map(([kind, detail, content]) => {
        return { kind, path, detail, fingerprint: hashOf([kind, path, content]) };
      });
    // For configuration, a name is everything: a rename is a deletion and an addition.
    const sides =
      file.status === "renamed"
        ? [
            { ...file, path: file.oldPath, after: null },
            { ...file, before: null },
          ]
        : [file];
    return [
      ...notices(file.path, testFindings(file, textOf(file.before), textOf(file.after))),
      ...sides.flatMap((side) =>
        notices(side.path, configFindings(side, textOf(side.before), textOf(side.after), script)),
      ),
    ];
  });
}

/** One fingerprint to bind the user's consent to; null if nothing of that kind has changed. */
export function consentFingerprint(notices: Notice[], kind: NoticeKind): string | null {
  const fingerprints = notices.filter((n) => n.kind === kind).map((n) => n.fingerprint);
  return fingerprints.length > 0 ? hashOf(fingerprints.sort()) : null;
}

function configFindings(file: FileChange, before: string, after: string, script: TestScript) {
  const { path, after: content } = file;
  if (isPackage(path)) return packageFindings(parsePackage(before), parsePackage(after), script);

  const what = `was ${file.status}`;
  const findings: Finding[] = [];
  const settings = (text: string) => text.split("\n").filter((l) => LAUNCHER_SETTING.test(l));
  const launcherChanged =
    LAUNCHER_CONFIG.test(path) &&
    (file.binary || settings(before).join() !== settings(after).join());
  if (script.files.has(path)) {
    findings.push(["test_script", `The test command runs this file, which ${what}.`, content]);
  } else if (launcherChanged || CARGO_CONFIG.test(path)) {
    findings.push(["test_script", `This file can replace what is run, and ${what}.`, content]);
  }
  if (RUNNER_CONFIG.test(path)) {
    findings.push(["runner_config", `This file can alter how tests run, and ${what}.`, content]);
  }
  if (DEPENDENCIES.test(path)) {
    findings.push(["dependencies", `This file decides what is installed, and ${what}.`, content]);
  }
  return findings;
}

function isPackage(path: string): boolean {
  return posix.basename(path) === "package.json";
}
