import { shellWord } from "../../host/shell-word";
import { NO_SUCH_TEST } from "./ecosystems/compiled";
import { membersOf, type Package, packageAt } from "./ecosystems/javascript";
import type { Project } from "./project";

const NOTHING = "true";
/** Between the steps of a command line. The group keeps them in the result of `split`. */
const SEPARATOR = /(&&|\|\||[;\n]|(?<=^\s*|[&|;\n]\s*)\(|\)(?=\s*(?:$|[&|;\n])))/;
const ASSIGNMENTS = /^\s*(\w+=\S*\s+)*/;

const NODE_INSTALL = /^(?:corepack )?(npm|pnpm|yarn|bun)(?: (ci|install|i)\b|$| --)/;
const PIP_INSTALL = /^(\S*(?:python[\d.]* -m pip|uv pip|pip3?) install)\b(.*)/;
/** Steps that bring in other people's code, or configure a build that checks its own sources. */
const ONLY_DOWNLOADS = new RegExp(
  `^(${[
    String.raw`\S*python[\d.]* -m (venv|virtualenv)|virtualenv|uv (sync|venv|lock)|poetry (install|sync)`,
    String.raw`cargo fetch|go mod download|bundle (check|install)|dotnet restore|corepack|composer install`,
    String.raw`deno (install|cache|test --no-run)|cmake -S|meson setup|(npx )?playwright install|curl|wget`,
    String.raw`.*${NO_SUCH_TEST}|.*gradlew? .* testClasses`,
  ].join("|")})\\b`,
);
const ONLY_HOOKS = /^(npx )?(husky|simple-git-hooks|lefthook)( install)?( \|\| true)?$/;
const COMPILED = /\.(c|cc|cpp|pyx|rs)$/;

/**
 * The part of a set-up command that makes something from the project's own sources, to be run again
 * on each candidate. An installer gives way to the project's install scripts, and a step that is not
 * known stays as it is. Null if nothing is left.
 */
export async function rebuildCommand(setup: string, start: Project): Promise<string | null> {
  let project = start;
  let isNeeded = false;
  const parts = setup.split(SEPARATOR);
  for (const [index, part] of parts.entries()) {
    const step = part.replace(ASSIGNMENTS, "").trim();
    if (index % 2 === 1 || step === "" || step === NOTHING) continue;
    const folder = /^cd\s+["']?([^"']+)/.exec(step)?.[1];
    if (folder !== undefined) {
      project = project.at(folder);
      continue;
    }
    const replacement = await offlinePartOf(step, project);
    if (replacement !== step) parts[index] = ` ${replacement} `;
    isNeeded ||= replacement !== NOTHING;
  }
  return isNeeded ? parts.join("").trim() : null;
}

async function offlinePartOf(step: string, project: Project): Promise<string> {
  const manager = NODE_INSTALL.exec(step)?.[1];
  if (manager)
    return step.includes("--ignore-scripts") ? NOTHING : installScripts(manager, project);
  if (ONLY_DOWNLOADS.test(step)) return NOTHING;

  const [, pip, args = ""] = PIP_INSTALL.exec(step) ?? [];
  if (pip === undefined) return step;
  const [, editable] = /\s(-e\s+|--editable[= ])?["']?\.(\[.*?\])?["']?(\s|$)/.exec(args) ?? [];
  const isCopied = editable === undefined && /\s["']?\.(\[|["']|\s|$)/.test(args);
  if (!isCopied && !(editable && project.match(COMPILED))) return NOTHING;
  return `${pip} --no-deps --no-build-isolation --force-reinstall ${editable ? "-e ." : "."}`;
}

async function installScripts(manager: string, project: Project): Promise<string> {
  const root = await packageAt(project);
  const commands = [...(await membersOf(root)), root].flatMap((each) =>
    scriptsOnInstall(manager, each).map(
      (name) => `(cd ${shellWord(project.wayTo(each.project))} && ${manager} run ${name})`,
    ),
  );
  return commands.length > 0 ? `{ ${commands.join(" && ")}; }` : NOTHING;
}

function scriptsOnInstall(manager: string, { manifest: { scripts } }: Package): string[] {
  const has = (name: string) =>
    typeof scripts[name] === "string" && !ONLY_HOOKS.test(scripts[name]);
  // Running a script also runs the two around it.
  const withHooks = (name: string) =>
    has(name) ? [name] : [`pre${name}`, `post${name}`].filter(has);
  const legacy = ["npm", "yarn"].includes(manager) ? ["prepublish"].filter(has) : [];
  return [...withHooks("install"), ...legacy, ...withHooks("prepare")];
}
