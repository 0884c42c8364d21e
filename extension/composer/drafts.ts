import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { sha256 } from "../../daemon/host/sha256";
import type { Excerpt } from "../threads/excerpt";

/** A selection, or a file or folder. A copy holds what had no path: a pasted image, an untitled file. */
export type Attachment = { id: string } & (
  { excerpt: Excerpt } | { path: string; isCopy?: boolean }
);

export interface Unsent {
  text: string;
  /** What the user has chosen, by the field's key. */
  values: Record<string, string>;
  attachments: Attachment[];
}

const PRIVATE_FOLDER = { recursive: true, mode: 0o700 };

/** One workspace's unsent work. It is on disk, so it outlives a tab, a reload and a crash. */
export class Drafts {
  private readonly bySubject = new Map<string, Draft>();

  constructor(private readonly dir: string) {}

  of(subject: string): Draft {
    const draft =
      this.bySubject.get(subject) ?? new Draft(join(this.dir, `${sha256(subject)}.json`));
    this.bySubject.set(subject, draft);
    return draft;
  }
}

export class Draft {
  /** The key stays the same until anything changes, so that a repeated send takes effect once. */
  unsent: Unsent & { key: string; isUntouched?: boolean };
  readonly listeners = new Set<() => void>();

  constructor(private readonly file: string) {
    // A power cut can leave the file empty.
    const stored = existsSync(file) && readFileSync(file, "utf8");
    this.unsent = stored
      ? (JSON.parse(stored) as Draft["unsent"])
      : { text: "", values: {}, attachments: [], key: randomUUID() };
  }

  get isEmpty(): boolean {
    const { text, values, attachments } = this.unsent;
    return text === "" && Object.keys(values).length === 0 && attachments.length === 0;
  }

  get hasChanges(): boolean {
    return !this.isEmpty && !this.unsent.isUntouched;
  }

  /** Fills it with what is stored elsewhere, unless the user has changed it. */
  startFrom(stored: Unsent): void {
    if (!this.hasChanges) this.change(stored, { isUntouched: true });
  }

  change(part: Partial<Unsent>, { isUntouched = false } = {}): void {
    this.unsent = { ...this.unsent, ...part, isUntouched, key: randomUUID() };
    for (const listener of this.listeners) listener();
    if (this.isEmpty) {
      rmSync(this.file, { force: true });
      return;
    }
    mkdirSync(dirname(this.file), PRIVATE_FOLDER);
    // At each key press, so without waiting for the disk.
    writeFileAtomic.sync(this.file, JSON.stringify(this.unsent), { fsync: false });
  }

  choose(values: Unsent["values"]): void {
    this.change({ values: { ...this.unsent.values, ...values } });
  }

  /** Each takes the place of one that is the same file, or the same lines. */
  attach(added: Attachment[]): void {
    const all = [...this.unsent.attachments, ...added];
    this.change({ attachments: [...new Map(all.map((each) => [each.id, each])).values()] });
  }

  attachExcerpts(excerpts: Excerpt[]): void {
    this.attach(excerpts.map((excerpt) => ({ id: excerpt.place, excerpt })));
  }

  attachPath(path: string): void {
    this.attach([{ id: path, path }]);
  }

  attachCopy(name: string, content: string | Uint8Array): void {
    const path = join(dirname(this.file), "copies", randomUUID(), basename(name));
    mkdirSync(dirname(path), PRIVATE_FOLDER);
    writeFileSync(path, content);
    this.attach([{ id: path, path, isCopy: true }]);
  }

  /** A routine reads its files at each run, so it keeps the copies. */
  detach(unwanted: Attachment[], { keepsCopies = false } = {}): void {
    this.change({
      attachments: this.unsent.attachments.filter((each) => !unwanted.includes(each)),
    });
    for (const each of keepsCopies ? [] : unwanted) {
      if ("path" in each && each.isCopy)
        rmSync(dirname(each.path), { recursive: true, force: true });
    }
  }
}

export function nameOf(attachment: Attachment): string {
  return "path" in attachment ? basename(attachment.path) : attachment.excerpt.place;
}

export function pathsIn(attachments: Attachment[]): string[] {
  return attachments.flatMap((each) => ("path" in each ? each.path : []));
}

export function excerptsIn(attachments: Attachment[]): Excerpt[] {
  return attachments.flatMap((each) => ("excerpt" in each ? each.excerpt : []));
}
