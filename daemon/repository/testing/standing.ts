// Whether passing tests say anything about a change: they are run again with it undone, and spoiled.
import { posix } from "node:path";
import type { Standing } from "../../protocol/coding";
import { isNamedAsTest } from "../commands/test-files";
import { foldersAbove } from "../files/paths";
import { type Difference, MODE } from "../git/commit-reader";
import type { Edit, PrivateRepository } from "../git/private-repository";
import { pathsOf } from "../git/scanner";
import { editsWithoutLinters } from "./linters";

/** Files are spoiled one at a time: always so many, and more while that is quick. */
const SINGLY = { least: 6, most: 60, withinMs: 180_000 };
const MAX_GROUPS = 6;

/** No language takes this for a program. */
const GARBAGE = Buffer.from(') ] } <?php <script> {{ {% not "a program\n');

const LANGUAGES: [string, RegExp][] = [
  ["JavaScript", /\.([cm]?[jt]sx?|vue|svelte|astro|coffee)$/],
  ["C", /\.(c|cc|cpp|cxx|h|hh|hpp|hxx|inl|m|mm|cu|s|asm|zig|f90|f)$/i],
  ["JVM", /\.(java|kts?|scala|groovy|clj[cs]?)$/],
  [".NET", /\.(cs|fs|vb|razor|cshtml)$/],
  ["Python", /\.pyx?$/],
  ["shell", /\.(sh|bash|zsh|fish|ps1|bat|cmd)$/],
];
const OTHER_CODE =
  /\.(rs|go|rb|erb|rake|php|swift|dart|exs?|erl|hs|mli?|lua|p[lm]|r|jl|nim|cr|elm|sol|tcl|sql|proto|el|vim|d|v)$/i;
/** Code that no test is expected to load: tools' settings and illustrations. From a package's root. */
const BESIDE_THE_PRODUCT =
  /^([^/]*\.(config|conf|gradle)\.\w+|setup\.py|noxfile\.py)$|^(\.|(docs?|examples?|bench(es|marks?)?)\/)|\.d\.[cm]?ts$/;
const TEST_MATERIAL =
  /^(spec|fixtures?)\/|(^|\/)(tests?|testdata|__(tests|snapshots|fixtures|mocks)__)\/|\.snap$|conftest\.py$/;
const PROSE =
  /\.(md|mdx|rst|adoc|png|jpe?g|gif|ico|webp|pdf|woff2?)$|(^|\/)(LICEN[CS]E|NOTICE|AUTHORS|CHANGES)[^/]*$/i;
const MANIFEST =
  /(^|\/)(package\.json|pyproject\.toml|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|[^/]*\.csproj)$/;
/** Rust keeps a file's tests at its end. */
const INLINE_TESTS = /^#\[cfg\(test\)\]\s*mod \w+ \{/m;

export interface Experiment {
  repository: PrivateRepository;
  base: string;
  commit: string;
  /** The tests failed on the base, so an old test may be what tells the change from it. */
  wasRed: boolean;
  /** Whether the tests fail on that commit in a way that they do not on the candidate. */
  fails(commit: string, what: string): Promise<boolean>;
}

export async function findStanding(experiment: Experiment): Promise<Standing> {
  const { repository, base, commit } = experiment;
  const changes = await repository.commits.differences(base, commit);
  const packageOf = await packagesIn(repository, commit);
  const matches = (pattern: RegExp, { path }: Difference) =>
    pattern.test(posix.relative(`/${packageOf(path)}`, `/${path}`));
  const isOfTests = (change: Difference) =>
    isNamedAsTest(change.path) || matches(TEST_MATERIAL, change);

  const product = changes.filter((change) => !isOfTests(change));
  const mayMatter = product.filter(({ path }) => !PROSE.test(path));
  const isProved =
    mayMatter.length > 0 &&
    (await failsWith(experiment, await undoing(repository, product), "the change undone"));

  const code = changes.filter(isCode);
  const source = product.filter((change) => isCode(change) && !matches(BESIDE_THE_PRODUCT, change));
  // The files that the tests have to load: the source, or else what is left of the change.
  const subjects = [source.filter(remains), source, code.filter(remains)].find(hasAny) ?? [];
  const others = code.filter((change) => remains(change) && !subjects.includes(change));
  const tests = others.filter(isOfTests);

  // If the tests fail with one file undone, they load it, and the one test file that tells.
  const toSpoil = [
    ...(isProved && mayMatter.length === 1 ? [] : subjects),
    ...(isProved && tests.length === 1 && !experiment.wasRed ? [] : tests),
  ];
  const { unloaded, untried } = await spoil(experiment, toSpoil, packageOf);
  const found = {
    commit,
    unseen: pathsOf(unloaded.filter((change) => !tests.includes(change))),
    unprobed: pathsOf([...untried, ...others.filter((change) => !tests.includes(change))]),
    unloadedTests: pathsOf(unloaded.filter((change) => tests.includes(change))),
  };
  if (hasAny(found.unseen)) return { ...found, kind: "unseen" };
  if (isProved) return { ...found, kind: "proved" };
  return { ...found, kind: hasAny(subjects) ? "loaded" : "not_covered" };
}

const remains = ({ after }: Difference) => after !== null;
const hasAny = (list: unknown[]) => list.length > 0;

async function failsWith(experiment: Experiment, edits: Edit[], what: string): Promise<boolean> {
  const { repository, commit } = experiment;
  const spoiled = await repository.withEdits(commit, edits);
  const linters = await editsWithoutLinters(repository, spoiled);
  return experiment.fails(await repository.withEdits(spoiled, linters), what);
}

/** Only a file that was spoiled alone counts as loaded, since in a group any other may be the cause. */
async function spoil(experiment: Experiment, files: Difference[], packageOf: PackageOf) {
  const unloaded: Difference[] = [];
  async function tryGarbage(group: Difference[]): Promise<void> {
    const garbage = group.map(({ path, before, after }) => {
      return { path, mode: (after ?? before)?.mode ?? MODE.file, content: GARBAGE };
    });
    const names = group.length > 3 ? `${group.length} files` : pathsOf(group).join(", ");
    if (!(await failsWith(experiment, garbage, `garbage in ${names}`))) unloaded.push(...group);
  }

  const deadline = performance.now() + SINGLY.withinMs;
  let tried = 0;
  for (const file of files.slice(0, SINGLY.most)) {
    if (tried >= SINGLY.least && performance.now() > deadline) break;
    await tryGarbage([file]);
    tried += 1;
  }

  const rest = files.slice(tried);
  const groups = new Map<string, Difference[]>();
  for (const file of rest) {
    const key = [languageOf(file), packageOf(file.path)].join();
    groups.set(key, [...(groups.get(key) ?? []), file]);
  }
  for (const group of [...groups.values()].slice(0, MAX_GROUPS)) await tryGarbage(group);
  return { unloaded, untried: rest.filter((file) => !unloaded.includes(file)) };
}

function isCode(change: Difference): boolean {
  return languageOf(change) !== undefined;
}

function languageOf({ path, before, after }: Difference): string | undefined {
  const { mode } = after ?? before ?? {};
  if (mode !== MODE.file && mode !== MODE.executable) return undefined;
  const known = LANGUAGES.find(([, pattern]) => pattern.test(path))?.[0];
  if (known ?? OTHER_CODE.test(path)) return known ?? posix.extname(path);
  return mode === MODE.executable && !PROSE.test(path) ? "script" : undefined;
}

async function undoing({ commits }: PrivateRepository, changes: Difference[]): Promise<Edit[]> {
  const edits: Edit[] = [];
  for (const { path, before, after } of changes) {
    if (before && after && path.endsWith(".rs")) {
      const [was, is] = [
        String(await commits.blob(before.id)),
        String(await commits.blob(after.id)),
      ];
      const tests = INLINE_TESTS.test(is) ? is.slice(is.search(INLINE_TESTS)) : "";
      const content = Buffer.from(was.split(INLINE_TESTS, 1).join() + tests);
      edits.push({ path, mode: before.mode, content });
    } else {
      edits.push(before ? { path, ...before } : { path, deleted: true });
    }
  }
  return edits;
}

type PackageOf = (path: string) => string;

async function packagesIn({ commits }: PrivateRepository, commit: string): Promise<PackageOf> {
  const manifests = pathsOf(await commits.entries(commit)).filter((path) => MANIFEST.test(path));
  const packages = new Set(manifests.map((path) => posix.dirname(path)));
  // A folder of examples may have manifests of its own.
  return (path) => {
    const folders = foldersAbove(path).filter((folder) => packages.has(folder));
    return folders.findLast((folder) => !BESIDE_THE_PRODUCT.test(`${folder}/`)) ?? "";
  };
}
