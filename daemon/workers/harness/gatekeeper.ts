import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { errnoOf } from "../../protocol/errors";
import type { PermissionRequest, SessionSpec } from "../../protocol/turn";
import type { TurnContext } from "./adapter";

/** What a call of one of the runtime's own tools would do. Paths are absolute. */
export type Deed =
  | { kind: "read" | "search" | "change"; paths: string[] }
  | { kind: "run"; command: string }
  | { kind: "fetch" | "other"; tool: string; detail: string };

const PROTECTED = "Agent Bridge keeps its own files from agents.";

/** Applies a session's access level, for runtimes that have no such rules of their own. */
export class Gatekeeper {
  private readonly protectedPaths: string[];
  /** The workspace and the attachments, which may lie among the bridge's files. */
  private readonly given: string[];

  constructor(
    protectedPaths: string[],
    private readonly session: SessionSpec,
    attachments: string[],
    private readonly turn: Pick<TurnContext, "requestPermission">,
  ) {
    this.protectedPaths = protectedPaths.map(realPath);
    this.given = [session.cwd, ...attachments].map(realPath);
  }

  /** Resolves to the reason, for the model, if it may not be done. */
  async refusal(proposed: Deed): Promise<string | undefined> {
    const { access, cwd } = this.session;
    const deed =
      "paths" in proposed ? { ...proposed, paths: proposed.paths.map(realPath) } : proposed;
    const objection = this.objection(deed);
    if (objection || access === "write") return objection;

    const onlyReads = deed.kind === "read" || deed.kind === "search";
    const isResearch = deed.kind === "fetch" && this.session.web;
    if (access === "confined" && isResearch) return undefined;
    if (access === "read-only" && (onlyReads || isResearch)) return undefined;
    if (access !== "ask") return `This session's access level is ${access}.`;

    const isGiven = (path: string) => this.given.some((given) => holds(given, path));
    if (onlyReads && deed.paths.every(isGiven)) return undefined;
    const allowed = await this.turn.requestPermission({ ...permissionFor(deed, cwd), cwd });
    return allowed ? undefined : "The user did not allow this.";
  }

  private objection(deed: Deed): string | undefined {
    if ("tool" in deed) return undefined;
    if (deed.kind === "run") return this.namesProtectedPath(deed.command) ? PROTECTED : undefined;
    if (deed.paths.some((path) => this.isProtected(path))) return PROTECTED;

    const surrounds = (path: string) => this.protectedPaths.some((inner) => holds(path, inner));
    if (deed.kind !== "search" || !deed.paths.some(surrounds)) return undefined;
    return `${PROTECTED} That folder holds some: search a narrower one.`;
  }

  private isProtected(path: string): boolean {
    return this.protectedPaths.some(
      (outer) => holds(outer, path) && !this.givenIn(outer).some((given) => holds(given, path)),
    );
  }

  /** This stops a slip. Only a sandbox could stop a command that spells the path another way. */
  private namesProtectedPath(command: string): boolean {
    const expanded = command.replace(/(~|\$HOME|\$\{HOME\})(?=\/)/g, () => realPath(homedir()));
    return this.protectedPaths.some((outer) => {
      const mentions = expanded
        .split(outer)
        .slice(1)
        .map((rest) => outer + rest);
      const isGiven = (text: string) => this.givenIn(outer).some((path) => beginsWith(text, path));
      return mentions.some((text) => beginsWith(text, outer) && !isGiven(text));
    });
  }

  private givenIn(outer: string): string[] {
    return this.given.filter((path) => holds(outer, path));
  }
}

function beginsWith(text: string, path: string): boolean {
  return text.startsWith(path) && !/[\w.-]/.test(text.charAt(path.length));
}

function permissionFor(deed: Deed, cwd: string): PermissionRequest {
  if (deed.kind === "run") {
    const { command } = deed;
    return { action: `run ${command} in ${cwd}`, title: "Run a command", detail: command };
  }
  if ("tool" in deed) {
    const { tool, detail } = deed;
    return { action: `${tool} ${detail}`, title: `Use ${tool}`, detail };
  }
  const detail = deed.paths.join("\n");
  const title = deed.kind === "change" ? "Change a file" : "Read outside the working directory";
  return { action: `${deed.kind} ${detail}`, title, detail };
}

function holds(outer: string, inner: string): boolean {
  return join(inner, sep).startsWith(join(outer, sep));
}

/** Where a path leads, even if its end, or a link's target, has yet to be created. */
function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (errnoOf(error) !== "ENOENT" || dirname(path) === path) return path;
  }
  const folder = realPath(dirname(path));
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? realPath(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}
