import { posix } from "node:path";
import { cargo, cmake, dotnet, go, gradle, maven, meson } from "./ecosystems/compiled";
import { deno, javascript, NODE_TEST } from "./ecosystems/javascript";
import { python, PYTHON_TEST, pythonCommands } from "./ecosystems/python";
import { make, ruby } from "./ecosystems/scripted";
import type { Machine, Project, Suggestion } from "./project";

/** Of two with as many source files, the earlier one is chosen. */
const ECOSYSTEMS = [
  deno,
  javascript,
  cargo,
  go,
  python,
  cmake,
  meson,
  maven,
  gradle,
  dotnet,
  ruby,
  make,
];

export interface Proposal {
  folder: string;
  /** Null if no tests were found. */
  test: string | null;
  setup: string | null;
  build: string | null;
  /** The file that suggested it, from the root. */
  from: string | null;
}

/** Commands for the nearest project that has tests, from the user's folder up to the root. */
export async function proposeCommands(start: Project, machine: Machine): Promise<Proposal> {
  let withoutTests: Proposal | undefined;
  for (const project of start.upwards()) {
    const fitting = await suggestionsFor(project, machine);
    const chosen = fitting.find(({ test }) => test !== null) ?? fitting[0];
    if (!chosen) continue;
    // A Makefile drives another tool, whose dependencies it still needs.
    const setup =
      chosen.setup === undefined ? fitting.find((each) => each.setup)?.setup : chosen.setup;
    const proposal = proposalOf(project, { ...chosen, setup });
    if (proposal.test !== null) return proposal;
    withoutTests ??= proposal;
  }
  const root = start.upwards().at(-1) ?? start;
  const loose = withoutTests ? undefined : await looseTests(root, machine);
  if (loose) return proposalOf(root, loose);
  return withoutTests ?? { folder: "", test: null, setup: null, build: null, from: null };
}

async function suggestionsFor(project: Project, machine: Machine): Promise<Suggestion[]> {
  const found = [];
  for (const ecosystem of ECOSYSTEMS) {
    const suggestion = await ecosystem.suggest(project, machine);
    const weight = project.paths.filter((path) => ecosystem.sources.test(path)).length;
    if (suggestion) found.push({ ...suggestion, weight });
  }
  return found.sort((one, other) => other.weight - one.weight);
}

/** Test files with no manifest. In a repository that has one deeper down, they are not the whole. */
async function looseTests(root: Project, machine: Machine): Promise<Suggestion | undefined> {
  if (root.match(/\/(package\.json|pyproject\.toml|Cargo\.toml|go\.mod|pom\.xml)$/)) return;
  const forPython = root.match(PYTHON_TEST);
  if (forPython) return { from: forPython, ...(await pythonCommands(root, machine)) };
  const forNode = root.match(NODE_TEST);
  return forNode === undefined ? undefined : { from: forNode, test: "node --test" };
}

function proposalOf({ folder }: Project, suggestion: Suggestion): Proposal {
  const { from, test, setup = null, build = null } = suggestion;
  return { folder, test, setup, build, from: posix.join(folder, from) };
}
