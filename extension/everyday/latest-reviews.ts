import type { Summary } from "../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import type { Caller } from "../daemon-link";

const PAGE_SIZE = 500;

/** The id of the newest completed review of each repository that these folders have runs on. */
export async function latestReviews(daemon: Caller, folders: string[]): Promise<string[]> {
  if (folders.length === 0) return [];
  const byRepository = new Map<Summary["repository"], string>();
  let cursor: string | undefined;
  do {
    const page = await daemon.call(collaborationMethods.list, {
      limit: PAGE_SIZE,
      cursor,
      workspace: folders,
      status: "completed",
      mode: "review",
    });
    for (const { id, repository } of page.collaborations) {
      if (!byRepository.has(repository)) byRepository.set(repository, id);
    }
    cursor = page.nextCursor ?? undefined;
  } while (cursor !== undefined);
  return [...byRepository.values()];
}
