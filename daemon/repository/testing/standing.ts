// Whether passing tests say anything about a change: they are run again with it undone, and spoiled.
import type { Standing } from "../../protocol/coding";
import type { Difference } from "../git/commit-reader";
import { type Edit, editOf, type PrivateRepository } from "../git/private-repository";
import { pathsOf } from "../git/scanner";
import { type FileKind, fileKindsIn } from "./file-kinds";
import { withNewExitsFailing } from "./new-exits";

/** Files are spoiled one at a time, since in a group any other may be the cause of a failure. */
const BOUNDS = { leastFiles: 10, mostFiles: 60, withinMs: 15 * 60_000 };

/** No language takes this for a program. */
const GARBAGE = ') ] } <?php <script> {{ {% not "a program\n';
/** It stays above the garbage, or Go would compile a file that it otherwise leaves out. */
const BUILD_CONSTRAINT = /^\/\/(go:build| \+build) .*/gm;
/** These never run, so a type checker is all the test that they can have. */
const DECLARATIONS = /\.(d\.[cm]?ts|test-d\.ts|pyi)$/;
/** Rust keeps a file's tests at its end. */
const INLINE_TESTS = /^#\[cfg\(test\)\]\s*mod \w+ \{/m;

export interface Probe {
  /** The commit that is edited, and whose own run this one is compared with. */
  of: string;
  edits: Edit[];
  name: string;
  keepsLinters?: boolean;
}

export interface Experiment {
  repository: PrivateRepository;
  base: string;
  commit: string;
  /** How the tests ended on the base. After `failed`, a new failure there cannot be told. */
  onBase: "passed" | "known_failures" | "failed";
  /** Their runner counts no tests, or only whole programs, so it cannot tell that some were cut off. */
  goesByExitCodes?: boolean;
  /** Whether the tests fail with those edits in a way that they do not without. */
  fails(probe: Probe): Promise<boolean>;
}

export async function findStanding(experiment: Experiment, bounds = BOUNDS): Promise<Standing> {
  const { repository, base, commit, onBase } = experiment;
  const changes = await repository.commits.differences(base, commit);
  const kindOf = await fileKindsIn(repository.commits, commit);
  const changed = (...kinds: FileKind[]) => changes.filter((each) => kinds.includes(kindOf(each)));

  const product = changed("source", "data");
  const undone = {
    of: commit,
    edits: await undoing(repository, product),
    name: "the change undone",
  };
  const isProved = product.length > 0 && (await experiment.fails(undone));

  const source = changed("source");
  const tests = changed("test").filter(({ after }) => after !== null);
  // If the tests fail with one file undone, they load it, and the one test file that tells.
  const sourceToTry = isProved && product.length === 1 ? [] : source;
  const testsToTry = isProved && tests.length === 1 && onBase === "passed" ? [] : tests;
  const { unloaded, untried } = await spoil(experiment, [...sourceToTry, ...testsToTry], bounds);

  // The files that the tests have to load: the source, or else the tests that are the change.
  const subjects = source.length > 0 ? source : tests;
  const isSubject = (change: Difference) => subjects.includes(change);
  const found = {
    commit,
    unseen: pathsOf(unloaded.filter(isSubject)),
    unprobed: pathsOf(untried.filter(isSubject)),
    unloadedTests: pathsOf(unloaded.filter((change) => !isSubject(change))),
  };
  const endsTests = experiment.goesByExitCodes ? await reachedExits(experiment, source) : [];
  if (endsTests.length > 0) return { ...found, kind: "unseen", endsTests };
  if (found.unseen.length + found.unprobed.length > 0) return { ...found, kind: "unseen" };
  if (isProved) return { ...found, kind: "proved" };
  return { ...found, kind: subjects.length > 0 ? "loaded" : "not_covered" };
}

async function reachedExits(experiment: Experiment, source: Difference[]): Promise<string[]> {
  const edits = await withNewExitsFailing(experiment.repository, source);
  const probe = { of: experiment.commit, edits, name: "its new exits made failures" };
  return edits.length > 0 && (await experiment.fails(probe)) ? pathsOf(edits) : [];
}

async function spoil(experiment: Experiment, files: Difference[], bounds: typeof BOUNDS) {
  const unloaded: Difference[] = [];
  const untried: Difference[] = [];
  const deadline = performance.now() + bounds.withinMs;
  let tried = 0;
  for (const file of files) {
    const limit = performance.now() < deadline ? bounds.mostFiles : bounds.leastFiles;
    const probe = tried < limit && (await garbageIn(file, experiment));
    if (!probe) {
      untried.push(file);
      continue;
    }
    tried += 1;
    if (!(await experiment.fails(probe))) unloaded.push(file);
  }
  return { unloaded, untried };
}

/** The tests see that a file is deleted if they loaded it on the base. */
async function garbageIn(file: Difference, experiment: Experiment): Promise<Probe | undefined> {
  const { path, before, after } = file;
  const version = after ?? before;
  if (!version || (!after && experiment.onBase === "failed")) return undefined;
  const { commits } = experiment.repository;
  const goText = path.endsWith(".go") ? String(await commits.blob(version.id)) : "";
  const content = Buffer.from([...(goText.match(BUILD_CONSTRAINT) ?? []), GARBAGE].join("\n\n"));
  return {
    of: after ? experiment.commit : experiment.base,
    edits: [{ path, mode: version.mode, content }],
    name: after ? `garbage in ${path}` : `garbage in ${path} on the base`,
    keepsLinters: DECLARATIONS.test(path),
  };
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
      edits.push(editOf(path, before));
    }
  }
  return edits;
}
