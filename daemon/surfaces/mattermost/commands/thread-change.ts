// A thread's change, as the commands read and show it.
import { nameSome } from "../../../present/plain-text";
import { counted } from "../../../present/wording";
import type { Thread } from "../../../protocol/conversation";
import { BridgeError } from "../../../protocol/errors";
import { confinedPath } from "../../../repository/files/paths";
import { pathsOf } from "../../../repository/git/scanner";
import { effectsOf, partOf } from "../../../repository/snapshots/own-change";
import { readChange, type ThreadChange } from "../../../repository/snapshots/thread-change";
import type { Context } from "../context";
import { replyWithDiff } from "../outbound/diff-post";
import { warning } from "../runs/wording";
import { code, paragraphs } from "../text/format";
import type { ChatRequest } from "./command";
import { allowedRepository } from "./repository";

export const UNCHANGED = "The agent has changed no file in this thread, or all of it is committed.";

/** Posts changes, and knows what each thread has been shown since the daemon started. */
export class ShownChanges {
  private readonly effects = new Map<string, Set<string>>();

  constructor(private readonly context: Context) {}

  /** Resolves to the reply, if it has not been posted from here. */
  async show(request: ChatRequest, thread: string, change: ThreadChange, lead?: string) {
    const { store, base, commit, isInWorktree } = change;
    const effects = await effectsOf(store, change);
    const files = counted((await store.commits.changes(base, commit)).length, "file");
    const where = `${isInWorktree ? "its worktree of " : ""}${code(store.user.root)}`;
    const heading = paragraphs(
      lead ?? `This thread's change to ${files} in ${where}:`,
      ...caveatsOf(change),
    );
    const diff = await store.commits.diff(base, commit);
    const reply = await replyWithDiff(this.context, request, heading, diff);
    this.effects.set(thread, new Set([...(this.effects.get(thread) ?? []), ...effects]));
    return reply;
  }

  async include(thread: string, change: ThreadChange): Promise<boolean> {
    const effects = await effectsOf(change.store, change);
    return effects.every((effect) => this.effects.get(thread)?.has(effect));
  }
}

/** All of it, if no path is given. */
export async function narrowed(change: ThreadChange, written: string[] = []) {
  if (written.length === 0) return change;
  const paths = written.map((path) => confinedPath(change.store.user.root, path));
  const part = { ...change, commit: await partOf(change.store, change, paths) };
  if (!isEmpty(part)) return part;
  const advice = "Name a file or folder from the repository's root, as `!diff` does.";
  throw new BridgeError("not_found", `The agent has changed no file there. ${advice}`);
}

export async function changeOf(context: Context, thread: Thread): Promise<ThreadChange> {
  await allowedRepository(context, thread.agent, thread.worktreeOf ?? thread.cwd);
  return readChange(context.paths.stateDir, context.conversations.placeOfChange(thread.name));
}

export async function finishedChangeOf(context: Context, thread: Thread): Promise<ThreadChange> {
  if (thread.state !== "idle") {
    throw new BridgeError("conflict", "The agent is not done yet. Wait for it, or reply `!stop`.");
  }
  const change = await changeOf(context, thread);
  if (!isEmpty(change)) return change;
  throw new BridgeError("conflict", paragraphs(UNCHANGED, ...caveatsOf(change)));
}

export function isEmpty({ base, commit }: ThreadChange): boolean {
  return base === commit;
}

export function caveatsOf({ leftOut, problem }: ThreadChange): string[] {
  const unknown = problem === null ? [] : [`Some of its earlier work may be missing: ${problem}`];
  const reasons = [...new Set(leftOut.map(({ reason }) => reason))];
  const withheld = reasons.map((reason) => {
    const paths = pathsOf(leftOut.filter((file) => file.reason === reason));
    return `Not part of the change: ${nameSome(paths)} (${reason}).`;
  });
  return [...unknown, ...withheld].map(warning);
}
