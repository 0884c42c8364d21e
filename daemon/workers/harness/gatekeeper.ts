import { homedir } from "node:os";
import { relative, sep } from "node:path";
import { mayAsk } from "../../host/access";
import { isInside, realPath } from "../../host/locations";
import type { Reach } from "../../host/reach";
import type { PermissionRequest, SessionSpec } from "../../protocol/turn";
import type { TurnContext } from "./adapter";
import type { SessionRequest } from "./hidden-paths";
import { isPrivateAddress } from "./private-address";
import { givenPaths, reachOf } from "./session-reach";

/** What a call of one of the runtime's own tools would do. Paths are absolute. */
export type Deed =
  | { kind: "read" | "search" | "change"; paths: string[]; diff?: () => string | undefined }
  | { kind: "run"; command: string }
  | { kind: "fetch" | "other"; tool: string; detail: string };

const PROTECTED = "Agent Bridge keeps its own files from agents.";

const ORDINARY_EDITS = "edits to any ordinary file in this folder";
const MAX_DIFF_CHARS = 2_000_000;

/** Other programs run what these say, outside any sandbox, so a change to one is as a command. */
const STEERING = /^\.(git|claude|codex|pi|gemini|agents|vscode|husky|mcp\.json|envrc)$/i;

/** Applies a session's access level to what a runtime is about to do. */
export class Gatekeeper {
  private readonly protectedPaths: string[];
  private readonly session: SessionSpec;
  /** These may lie among the bridge's files. */
  private readonly given: string[];
  private readonly reach: Reach;

  constructor(
    protectedPaths: string[],
    request: SessionRequest,
    private readonly turn: Pick<TurnContext, "requestPermission">,
  ) {
    this.protectedPaths = protectedPaths.map(realPath);
    this.session = request.session;
    this.given = givenPaths(request).map(realPath);
    this.reach = reachOf(protectedPaths, request);
  }

  /** Resolves to the reason, for the model, if it may not be done. */
  async refusal(proposed: Deed): Promise<string | undefined> {
    const { access, cwd } = this.session;
    const deed =
      "paths" in proposed ? { ...proposed, paths: proposed.paths.map(realPath) } : proposed;
    const objection = this.objection(deed);
    if (objection || (await this.needsNoLeave(deed))) return objection;

    if (!mayAsk(this.session)) {
      return `This session's access level is ${access}, and nobody can be asked for more.`;
    }
    const request = { ...permissionFor(deed, cwd), ...this.aboutEdit(deed), cwd };
    const allowed = await this.turn.requestPermission(request);
    return allowed ? undefined : "The user did not allow this.";
  }

  /** A lasting yes to an edit reaches as far as the level "write" does, and so to no hook or secret. */
  aboutEdit(deed: Deed): Pick<PermissionRequest, "diff" | "covers"> {
    if (deed.kind !== "change" || deed.paths.length === 0) return {};
    const isOrdinary = deed.paths
      .map(realPath)
      .every((path) => this.reach.includes(path) && this.isOrdinaryWork(path));
    const diff = deed.diff?.();
    return {
      ...(diff && diff.length <= MAX_DIFF_CHARS && { diff }),
      ...(isOrdinary && { covers: ORDINARY_EDITS }),
    };
  }

  /** Why it may not be done at any level, even with the user's leave. */
  objection(deed: Deed): string | undefined {
    if ("tool" in deed) return undefined;
    if (deed.kind === "run") return this.namesProtectedPath(deed.command) ? PROTECTED : undefined;
    const paths = deed.paths.map(realPath);
    if (paths.some((path) => this.isProtected(path))) return PROTECTED;

    const surrounds = (path: string) => this.protectedPaths.some((inner) => isInside(inner, path));
    if (deed.kind !== "search" || !paths.some(surrounds)) return undefined;
    return `${PROTECTED} That folder holds some: search a narrower one.`;
  }

  private async needsNoLeave(deed: Deed): Promise<boolean> {
    const { access, web } = this.session;
    if (access === "full") return true;
    if (deed.kind === "fetch") {
      return web && access !== "ask" && !(await isPrivateAddress(deed.detail));
    }
    if (access === "confined" || !("paths" in deed)) return false;
    if (!deed.paths.every((path) => this.reach.includes(path))) return false;

    switch (deed.kind) {
      case "read":
        return true;
      case "search":
        return deed.paths.every((path) => this.reach.withheldIn(path).length === 0);
      case "change":
        return access === "write" && deed.paths.every((path) => this.isOrdinaryWork(path));
    }
  }

  private isOrdinaryWork(path: string): boolean {
    const workspace = realPath(this.session.cwd);
    const names = relative(workspace, path).split(sep);
    return isInside(path, workspace) && !names.some((name) => STEERING.test(name));
  }

  private isProtected(path: string): boolean {
    return this.protectedPaths.some(
      (outer) =>
        isInside(path, outer) && !this.givenIn(outer).some((given) => isInside(path, given)),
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
    return this.given.filter((path) => isInside(path, outer));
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
  const title = deed.kind === "change" ? "Change a file" : "Read more than it was given";
  return { action: `${deed.kind} ${detail}`, title, detail };
}
