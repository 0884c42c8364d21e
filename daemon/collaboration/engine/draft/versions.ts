import { sha256 } from "../../../host/sha256";
import type { Seat } from "../../../protocol/collaboration";
import { Refusal } from "../refusal";
import type { StoredRun } from "../state/stored-run";
import { quoted } from "../text";
import { deltaFrom } from "./differences";
import { findSection, sectionsOf } from "./outline";

export const MAX_DRAFT_CHARS = 400_000;
const MAX_DRAFT_LINES = 10_000;

export function saveVersion(
  stored: StoredRun,
  author: Seat,
  content: string,
  reason: string,
): number {
  const current = stored.state.draft ?? { version: 0, content: "" };
  if (content.length > MAX_DRAFT_CHARS || content.split("\n").length > MAX_DRAFT_LINES) {
    throw new Refusal(
      `A draft holds at most ${MAX_DRAFT_CHARS} characters and ${MAX_DRAFT_LINES} lines. Shorten it.`,
    );
  }
  respectLeases(stored, author, current.content, content);

  const version = current.version + 1;
  if (current.version > 0) {
    const shortened = { content: "", delta: deltaFrom(content, current.content) };
    stored.change("versions", { version: current.version }, shortened);
  }
  stored.add("versions", {
    version,
    baseVersion: current.version,
    author,
    reason,
    content,
    sha256: sha256(content),
    createdAt: stored.now(),
  });
  stored.update({ draftVersion: version });
  stored.report("version", author, String(version), `wrote version ${version}: ${reason}`);
  return version;
}

export const COMPLETED_BY_BRIDGE = "The bridge wrote out what is on the record";

/** Brings the part of the draft that the bridge writes up to date. */
export function completeDraft(stored: StoredRun, seat: Seat): void {
  const { state } = stored;
  const content = state.draft?.content ?? "";
  const completed = state.mode.completeDraft?.(state, content) ?? content;
  if (completed !== content) saveVersion(stored, seat, completed, COMPLETED_BY_BRIDGE);
}

export function leasesOfOthers(stored: StoredRun, seat: Seat) {
  return stored
    .all("leases")
    .filter((lease) => lease.seat !== seat && lease.expiresAt > stored.now());
}

function respectLeases(stored: StoredRun, author: Seat, before: string, after: string): void {
  for (const { section } of leasesOfOthers(stored, author)) {
    const sourceIn = (content: string) => findSection(sectionsOf(content), section)?.source.trim();
    if (sourceIn(before) !== sourceIn(after)) {
      throw new Refusal(
        `Your peer holds a lease on the section ${quoted(section)}, so nothing was changed. Leave that section as it is, or comment on it with item_raise.`,
      );
    }
  }
}
