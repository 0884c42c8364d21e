import type { Client } from "./client";

export const TOO_LARGE = "it is larger than the server allows";

const CAUSES: Record<string, string> = {
  "api.post.create_post.root_id.app_error": "the thread was deleted",
  "app.post.get.app_error": "the post was deleted",
  "api.post.create_post.can_not_post_to_deleted.error": "the channel is archived",
  "api.post.patch_post.can_not_update_post_in_deleted.error": "the channel is archived",
  "api.post.update_post.permissions_time_limit.app_error":
    "the server's time limit for editing a post has passed",
  "api.file.attachments.disabled.app_error": "file attachments are switched off on this server",
  "api.context.permissions.app_error": "the account lacks the permission, or is not in the channel",
};

const THREAD_GONE = [
  "api.post.create_post.root_id.app_error",
  "api.post.create_post.can_not_post_to_deleted.error",
];

/** A request that the server refused or, with status 0, that got no whole answer. */
export class ServerError extends Error {
  constructor(
    readonly status: number,
    /** The server's own message is translated, so only this can be matched. */
    readonly id: string,
    detail: string,
  ) {
    super(CAUSES[id] ?? (status === 413 ? TOO_LARGE : detail));
    this.name = "ServerError";
  }

  get isRedirect(): boolean {
    return this.status >= 300 && this.status < 400;
  }

  get meansThreadIsGone(): boolean {
    return THREAD_GONE.includes(this.id);
  }
}

/** Worth repeating. That includes a wrong token or URL: work waits until the user corrects it. */
export function isTransient(error: unknown): boolean {
  if (!(error instanceof ServerError)) return false;
  return [0, 401, 408, 429].includes(error.status) || error.status >= 500 || error.isRedirect;
}

export function isRefusal(error: unknown): error is ServerError {
  return error instanceof ServerError && !isTransient(error);
}

/** For a request whose refusal changes nothing. */
export function ignoreRefusal(error: unknown): undefined {
  if (isRefusal(error)) return undefined;
  throw error;
}

const MAX_FAILURES = 8;

/** A proxy that cuts off one large file looks like an outage, and must not hold a thread for ever. */
export class Patience {
  private readonly failures = new Map<string, number>();

  /** Returns only if repeating the task is pointless. An outage of the whole server never counts. */
  async rethrowUnlessSpent(client: Client, task: string, error: unknown): Promise<void> {
    if (!isTransient(error)) return;
    await client.me();
    const failures = (this.failures.get(task) ?? 0) + 1;
    this.failures.set(task, failures);
    if (failures < MAX_FAILURES) throw error;
  }

  forget(task: string): void {
    this.failures.delete(task);
  }
}
