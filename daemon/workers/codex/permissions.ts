import { existsSync, mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { mayAsk } from "../../host/access";
import { gitFolderOf, isInside, realPath } from "../../host/locations";
import { textOf } from "../../host/read";
import type { SessionSpec } from "../../protocol/turn";
import type { WorkerSettings } from "../../protocol/worker";
import { gitSettings } from "../harness/git-settings";
import type { SessionRequest } from "../harness/hidden-paths";
import { reachOf } from "../harness/session-reach";
import { installationOf } from "./installation";
import { proxiesWithLogin } from "./proxy-relay";

export const READ_PROFILE = "agent-bridge-read";
const WRITE_PROFILE = "agent-bridge-write";

const INSTRUCTIONS = ["AGENTS.md", "AGENTS.override.md", ".agents/skills"];

export function profileFor({ access }: SessionSpec): string {
  if (access === "full") return ":danger-full-access";
  return access === "write" ? WRITE_PROFILE : READ_PROFILE;
}

/** Neither of Codex's sandboxes for Windows can limit reading, so there each command needs a yes. */
function limitsReading(platform: NodeJS.Platform): boolean {
  return platform !== "win32";
}

/** With no sandbox to stop it, `apply_patch` reads any file, and tells if a line is in it. */
export function lacksShellAndPatch(session: SessionSpec, platform = process.platform): boolean {
  if (session.access === "confined") return true;
  return !limitsReading(platform) && session.access !== "full" && !mayAsk(session);
}

export function approvalPolicy(session: SessionSpec, platform = process.platform): string {
  if (!mayAsk(session)) return "never";
  return limitsReading(platform) ? "on-request" : "untrusted";
}

/** The settings that hold the commands and edits of a conversation. */
export function sandboxConfig(
  settings: WorkerSettings,
  request: SessionRequest,
  platform = process.platform,
): Record<string, unknown> {
  const { session } = request;
  if (limitsReading(platform)) {
    return {
      permissions: allowLists(settings, request),
      // It is taken outside the sandbox, with whatever the user's profile exports.
      "features.shell_snapshot": session.access === "full",
    };
  }
  const isFull = session.access === "full";
  return {
    permissions: {
      [READ_PROFILE]: { extends: ":read-only" },
      [WRITE_PROFILE]: { extends: ":workspace" },
    },
    "features.shell_tool": isFull || mayAsk(session),
    "features.view_image": isFull,
  };
}

/** What the commands' variables are set to: no key, and a temporary folder that is theirs alone. */
export function commandVariables(settings: WorkerSettings, session: SessionSpec, key?: string) {
  const secrets = [key, "OPENAI_API_KEY", "CODEX_API_KEY", ...(settings.inheritedSecrets ?? [])];
  // Commands that need no yes get the same variables as one that is approved.
  if (session.access !== "full") secrets.push(...proxiesWithLogin());
  const blanked = secrets.flatMap((name) =>
    name && process.env[name] ? [[name, ""] as const] : [],
  );
  return {
    ...Object.fromEntries(blanked),
    ...(session.access === "write" && { TMPDIR: ownTemporaryFolder() }),
  };
}

/** They name only what is allowed: one denial would keep even an approved command in the sandbox. */
function allowLists(settings: WorkerSettings, request: SessionRequest) {
  const workspace = realPath(request.session.cwd);
  const git = gitFolders(workspace);
  const needed = [
    ...(settings.toolPaths ?? []),
    ...[settings.command, "codex"].flatMap(installationOf),
    ...harmlessGitSettings(),
    ...instructionsAbove(workspace),
  ];
  const readable = reachOf(settings.protectedPaths, request, [...needed, ...git]).parts();
  const reading = { ":minimal": "read", ...each(readable, "read") };
  if (request.session.access !== "write") return { [READ_PROFILE]: { filesystem: reading } };

  // A workspace around the user's credentials is readable in parts, and each change needs a yes.
  const writable = readable.includes(workspace) ? [workspace] : [];
  const writing = {
    ...reading,
    ...each([...writable, ownTemporaryFolder()], "write"),
    // The user's own Git obeys even a new file there, such as `commondir`, so a commit needs a yes.
    ...each(git, "read"),
  };
  return { [READ_PROFILE]: { filesystem: reading }, [WRITE_PROFILE]: { filesystem: writing } };
}

function each(paths: string[], access: "read" | "write"): Record<string, string> {
  return Object.fromEntries(paths.map((path) => [path, access]));
}

/** Codex finds a project's AGENTS.md files from inside the sandbox, by looking up for `.git`. */
function instructionsAbove(workspace: string): string[] {
  const found: string[] = [];
  for (let folder = workspace; folder !== dirname(folder); folder = dirname(folder)) {
    found.push(...INSTRUCTIONS.map((name) => join(folder, name)));
    const marker = [join(folder, ".git", "HEAD"), join(folder, ".git")].find(existsSync);
    if (!marker) continue;
    // A link could lead anywhere.
    return folder === workspace
      ? []
      : [marker, ...found].filter((path) => realPath(path) === path && !isInside(path, workspace));
  }
  return [];
}

/** The workspace's own repository. A linked worktree counts only if its repository knows of it. */
function gitFolders(workspace: string): string[] {
  const dotGit = join(workspace, ".git");
  if (realPath(dotGit) !== dotGit) return [];
  if (statSync(dotGit, { throwIfNoEntry: false })?.isDirectory()) return [dotGit];
  const own = gitFolderOf(workspace);
  const isKnown = realPath(resolve(own, textOf(join(own, "gitdir")).trim())) === dotGit;
  if (!isKnown || basename(dirname(own)) !== "worktrees") return [];
  return [realPath(dirname(dirname(own))), realPath(own)];
}

/** Git wants the user's name and ignore rules. A file that also holds a login stays out of reach. */
function harmlessGitSettings(): string[] {
  return gitSettings().flatMap(({ file, holdsLogin }) => (holdsLogin ? [] : file));
}

let temporaryFolder: string | undefined;

/** The shared one holds other programs' files. */
function ownTemporaryFolder(): string {
  if (temporaryFolder) return temporaryFolder;
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "agent-bridge-codex-")));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  temporaryFolder = folder;
  return folder;
}
