import { mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { safeFileName } from "../../../conversations/files";
import { removeFolder } from "../../../host/remove-folder";
import { MAX_FILE_BYTES } from "../../../protocol/conversation-api";
import { BridgeError } from "../../../protocol/errors";
import type { Paths } from "../../../host/paths";
import type { Context } from "../context";
import { isRefusal } from "../server/errors";

export function downloadsDir({ stateDir }: Paths): string {
  return join(stateDir, "mattermost-downloads");
}

/** Downloads a post's files for as long as `use` takes to copy them. */
export async function withAttachments<Result>(
  context: Context,
  fileIds: string[],
  use: (paths: string[]) => Promise<Result>,
): Promise<Result> {
  if (fileIds.length === 0) return use([]);
  await mkdir(downloadsDir(context.paths), { recursive: true });
  const folder = await mkdtemp(join(downloadsDir(context.paths), "post-"));
  try {
    const paths: string[] = [];
    for (const id of fileIds) paths.push(await download(context, id, folder));
    return await use(paths);
  } finally {
    await removeFolder(folder);
  }
}

async function download({ client }: Context, fileId: string, folder: string): Promise<string> {
  try {
    const { id, name, size } = await client.fileInfo(fileId);
    if (size > MAX_FILE_BYTES) {
      const limit = `${MAX_FILE_BYTES / 2 ** 20} MiB`;
      throw new BridgeError("too_large", `${name} is larger than ${limit}, so nothing was run.`);
    }
    await mkdir(join(folder, id), { recursive: true });
    const path = join(folder, id, safeFileName(name));
    await client.download(id, path);
    return path;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const message = `An attachment could not be fetched: ${error.message}. Nothing was run; send it again.`;
    throw new BridgeError("not_found", message);
  }
}
