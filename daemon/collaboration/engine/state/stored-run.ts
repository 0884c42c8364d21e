import type { Clock } from "../../../host/clock";
import { excerpt } from "../../../present/plain-text";
import {
  type Actor,
  type Cause,
  type Status,
  type VersionInfo,
  versionInfoSchema,
} from "../../../protocol/collaboration";
import type { CollaborationEvent } from "../../../protocol/collaboration-api";
import { applyDelta, type Delta } from "../draft/differences";
import type { ModeDefinition, Modes } from "../mode";
import type { DraftVersion, Rows, Run, SeatRecord, State } from "./records";
import type { Owned, Tables } from "./tables";

type ActivityKind = Extract<CollaborationEvent, { type: "activity" }>["kind"];

/** One collaboration's stored state, for the length of one read or one transaction. */
export class StoredRun {
  /** What this transaction has to tell clients once it is on disk. */
  readonly events: CollaborationEvent[] = [];
  private loaded: State | undefined;

  constructor(
    readonly id: string,
    private readonly tables: Tables,
    private readonly clock: Clock,
    private readonly modes: Modes,
  ) {}

  now(): number {
    return this.clock.now();
  }

  get run(): Run {
    const run = this.loaded?.run ?? this.tables.runs.find({ id: this.id });
    if (!run) throw new Error(`Collaboration ${this.id} is not in the database.`);
    return run;
  }

  get mode(): ModeDefinition {
    return this.modes[this.run.mode];
  }

  get state(): State {
    const { run } = this;
    this.loaded ??= {
      mode: this.modes[run.mode],
      run,
      seats: this.seats(),
      draft: this.draftAt(run.draftVersion) ?? null,
      messages: this.all("messages"),
      evidence: this.all("evidence"),
      ledger: this.all("ledger"),
      decisions: this.all("decisions"),
      verdicts: this.all("verdicts"),
      code: this.code(),
      snapshot: this.all("snapshots")[0] ?? null,
    };
    return this.loaded;
  }

  seats(): State["seats"] {
    const entries = this.all("seats").map((row): [string, SeatRecord] => [row.seat, row]);
    return Object.fromEntries(entries) as State["seats"];
  }

  /** Oldest first, and without their texts. */
  versions(match: Partial<VersionInfo> = {}): VersionInfo[] {
    return this.tables.rows.versions.pick(versionInfoSchema.keyof().options, this.own(match));
  }

  draftAt(version: number): DraftVersion | undefined {
    const [record] = this.all("versions", { version });
    if (!record) return undefined;

    const deltas: Delta[] = [];
    let whole = record;
    while (whole.delta) {
      deltas.push(whole.delta);
      const [next] = this.all("versions", { version: whole.version + 1 });
      if (!next)
        throw new Error(`Version ${whole.version + 1} of the draft is not in the database.`);
      whole = next;
    }
    const { delta, ...draft } = record;
    return { ...draft, content: deltas.reduceRight(applyDelta, whole.content) };
  }

  all<Name extends keyof Rows>(name: Name, match: Partial<Rows[Name]> = {}): Rows[Name][] {
    const rows = this.tables.rows[name].all(this.own(match));
    return rows.map(({ collaborationId, ...row }) => row as unknown as Rows[Name]);
  }

  add<Name extends keyof Rows>(name: Name, row: Rows[Name]): void {
    this.tables.rows[name].insert({ ...row, collaborationId: this.id });
    this.loaded = undefined;
  }

  change<Name extends keyof Rows>(
    name: Name,
    match: Partial<Rows[Name]>,
    changes: Partial<Rows[Name]>,
  ): void {
    this.tables.rows[name].update(this.own(match), changes as Partial<Owned<Rows[Name]>>);
    this.loaded = undefined;
  }

  remove<Name extends keyof Rows>(name: Name, match: Partial<Rows[Name]> = {}): void {
    this.tables.rows[name].delete(this.own(match));
  }

  update(changes: Partial<Run>): void {
    this.tables.runs.update({ id: this.id }, { ...changes, updatedAt: this.now() });
    this.loaded = undefined;
  }

  setStatus(status: Status, cause: Cause | null = null, resumeAt: number | null = null): void {
    this.update({ status, cause, resumeAt });
    this.events.push({ type: "status", status, text: cause?.message ?? "" });
  }

  report(kind: ActivityKind, actor: Actor | null, ref: string | null, text: string): void {
    this.events.push({ type: "activity", kind, actor, ref, text: excerpt(text, 300) });
  }

  notice(text: string, about: Actor | null = null): void {
    this.report("notice", about, null, text);
  }

  code(): State["code"] {
    const [record] = this.all("coding");
    return record ? { ...record, runs: this.all("runs") } : null;
  }

  private own<Row>(fields: Partial<Row>): Partial<Owned<Row>> {
    return { ...fields, collaborationId: this.id } as Partial<Owned<Row>>;
  }
}
