import { nameSome } from "../../present/plain-text";
import type { Reproduction } from "../../protocol/review";
import {
  buildCommandFor,
  type Environment,
  rebuildOffline,
  withInstalledTree,
} from "../environment/furnish";
import type { Finished, Shell } from "../environment/shell";
import { invalidInput } from "../../protocol/errors";
import { pathsOf } from "../git/scanner";

const TIMEOUT_MS = 300_000;
const SHOWN_CHARS_EACH_SIDE = 700;
const MAX_STRING_CHARS = 200;
/** With a little of what comes before it, as in `og("`. */
const START_OF_STRING = /\S{0,3}["'`][^"'`\n]*$/;

export interface Steps extends Pick<Reproduction, "command" | "files" | "expect"> {
  /** Of the finding, when it is tried again on its fix. */
  name?: string;
}

export interface Attempt {
  run: Finished;
  /** The output around the expected words. Null if they are not there, or do not count. */
  shown: string | null;
  problem?: string;
}

/** Runs a command on a clean, built copy of `commit`. Its run "fails" if it shows the words. */
export async function reproduce(
  shell: Shell,
  environment: Environment,
  commit: string,
  steps: Steps,
  signal: AbortSignal,
): Promise<Attempt> {
  const { command, files, expect, name } = steps;
  const { downloads } = environment;
  const tracked = pathsOf(await shell.workspace.commits.entries(commit));
  const build = await buildCommandFor(shell, environment, commit);
  return withInstalledTree(shell, environment, commit, async (tree) => {
    if (build) await rebuildOffline(shell, tree, downloads, build, signal);
    for (const { path, content } of files) {
      // A fix may have taken the file over, as its test.
      if (name === undefined && tracked.includes(tree.files.plainPath(path))) {
        throw invalidInput(
          `"${path}" is a file of the repository. A reproduction may only add files.`,
        );
      }
      tree.files.write(path, content);
    }
    const editedBefore = await tree.editedTracked();
    const run = await shell.run({
      purpose: "reproduction",
      name,
      tree,
      command,
      commit,
      signal,
      provisions: await downloads.forTests(tree.cachesDir),
      timeoutMs: TIMEOUT_MS,
      judge: ({ output }) =>
        Promise.resolve({ outcome: placeOfWords(output, steps) === -1 ? "passed" : "failed" }),
    });
    if (run.outcome === "passed" && run.output.includes(expect)) {
      return { run, shown: null, problem: "the words stand only in a quotation of its own code" };
    }
    if (run.outcome !== "failed") return { run, shown: null };

    const edited = (await tree.editedTracked()).filter((path) => !editedBefore.includes(path));
    if (edited.length > 0) return { run, shown: null, problem: `it changed ${nameSome(edited)}` };
    return { run, shown: around(run.output, steps) };
  });
}

/** Not where the output quotes the code that would have printed them, as a syntax error does. */
export function placeOfWords(output: string, { command, files, expect }: Steps): number {
  const bare = (text: string) => text.replace(/[\s\\]/g, "");
  const code = bare([command, ...files.map(({ content }) => content)].join(""));
  for (let at = output.indexOf(expect); at !== -1; at = output.indexOf(expect, at + 1)) {
    const before = output.slice(Math.max(0, at - MAX_STRING_CHARS), at);
    const opening = START_OF_STRING.exec(before)?.[0];
    if (opening === undefined || !code.includes(bare(opening + expect))) return at;
  }
  return -1;
}

function around(output: string, steps: Steps): string {
  const at = placeOfWords(output, steps);
  const start = Math.max(0, at - SHOWN_CHARS_EACH_SIDE);
  const end = at + steps.expect.length + SHOWN_CHARS_EACH_SIDE;
  const part = Buffer.from(output.slice(start, end)).toString().trimEnd();
  return `${start > 0 ? "…" : ""}${part}${end < output.length ? "…" : ""}`;
}
