import { existsSync } from "node:fs";
import { isAbsolute, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import * as z from "zod";
import { repositoryInConfig } from "../../config/repository-in-config";
import { messageOf } from "../../host/errors";
import { invalidInput } from "../../protocol/errors";
import { type Paths, resolveUserPath } from "../../host/paths";

const ROOTS_TIMEOUT_MS = 5000;

/** The parameters that are paths. The daemon takes only absolute ones. */
const PATH_FIELDS: Record<string, string> = {
  sources: "Absolute, or relative to the workspace.",
  repository: "Absolute, relative to the workspace, or a repository's short name.",
  file: "Absolute, or relative to the workspace.",
  workspace: "Absolute, or relative to the folder that the client works in.",
};

/** A method's parameters, saying that paths may be relative. */
export function allowingRelativePaths<Params extends z.ZodObject>(params: Params): Params {
  const fields = Object.entries<z.ZodType>(params.shape).map(([name, field]) => {
    const description = [field.description, PATH_FIELDS[name]].join(" ").trim();
    return [name, name in PATH_FIELDS ? field.describe(description) : field] as const;
  });
  return z.strictObject(Object.fromEntries(fields)) as unknown as Params;
}

export async function withAbsolutePaths<Args extends object>(
  args: Args,
  mcp: McpServer,
  bridgePaths: Paths,
): Promise<Args> {
  const { home } = bridgePaths;
  const { workspace: given } = args as { workspace?: string | string[] };
  const named = typeof given === "string" ? given : ".";
  const paths = Object.entries(args).filter(([name]) => name in PATH_FIELDS);
  if (paths.length === 0) return args;

  const workspace = resolveUserPath(
    named,
    home,
    isAbsolute(named) ? named : await clientFolder(mcp),
  );
  const absolute = (path: string) => resolveUserPath(path, home, workspace);
  const resolved = paths.map(([name, value]: [string, string | string[]]) => {
    if (name === "workspace" && !Array.isArray(value)) return [name, workspace] as const;
    if (name === "repository" && !Array.isArray(value) && !existsSync(absolute(value))) {
      return [name, repositoryInConfig(bridgePaths, value) ?? absolute(value)] as const;
    }
    return [name, Array.isArray(value) ? value.map(absolute) : absolute(value)] as const;
  });
  return { ...args, ...Object.fromEntries(resolved) };
}

/** A terminal agent starts its servers where it works. An editor may not, but names its roots. */
async function clientFolder({ server }: McpServer): Promise<string> {
  const cwd = process.cwd();
  if (!server.getClientCapabilities()?.roots) return cwd;
  const folders = await rootFolders(server);
  const isInside = folders.some((folder) => (cwd + sep).startsWith(folder));
  return isInside ? cwd : (folders[0] ?? cwd);
}

async function rootFolders(server: McpServer["server"]): Promise<string[]> {
  try {
    const { roots } = await server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS });
    return roots.map(({ uri }) => fileURLToPath(uri.replace(/\/?$/, "/")));
  } catch (error) {
    throw invalidInput(
      `The client did not name its folders on this machine (${messageOf(error)}). Give "workspace" as an absolute path.`,
    );
  }
}
