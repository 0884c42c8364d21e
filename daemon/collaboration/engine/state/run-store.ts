import { BridgeError, invalidInput } from "../../../protocol/errors";
import type { SqlValue, Store } from "../../../store/store";
import type { Context } from "../context";
import { evaluateGate } from "../gate/gate";
import { patiently } from "../long-text";
import { StoredRun } from "./stored-run";
import { conditionsOf, type Filter } from "./filter";
import type { Run, State } from "./records";
import { openTables, type Tables } from "./tables";

/** Finds collaborations, and changes one at a time in a transaction. */
export class RunStore {
  private readonly tables: Tables;
  private readonly store: Store;

  constructor(
    private readonly context: Pick<Context, "store" | "events" | "clock" | "modes">,
    /** Runs after a turn or a status change is on disk, and before any client hears of it. */
    private readonly onCheckpoint: (stored: StoredRun) => void,
  ) {
    this.store = context.store;
    this.tables = openTables(context.store);
  }

  read(id: string): StoredRun {
    return new StoredRun(id, this.tables, this.context.clock, this.context.modes);
  }

  /** `change` runs at once. It is undone and run again if it needs a long text worked on. */
  change<Result>(id: string, change: (stored: StoredRun) => Result): Promise<Result> {
    return patiently(() => this.attempt(id, change));
  }

  private attempt<Result>(id: string, change: (stored: StoredRun) => Result): Promise<Result> {
    return this.store.write(() => {
      const stored = this.read(id);
      const result = change(stored);
      // The export reads the draft too, and cannot wait for a thread. A control must not wait.
      if (stored.events.some(({ type }) => type === "turn_ended")) evaluateGate(stored.state);
      if (stored.events.some(({ type }) => type === "status" || type === "turn_ended")) {
        this.store.afterCommit(() => this.onCheckpoint(this.read(id)));
      }
      for (const payload of stored.events) {
        this.context.events.append({ topic: "collaboration", subject: id, payload });
      }
      return result;
    });
  }

  create(run: Run, fill: (stored: StoredRun) => void): Promise<void> {
    return this.change(run.id, (stored) => {
      this.tables.runs.insert(run);
      fill(stored);
    });
  }

  /** What `view` gives of the run whose id starts with `prefix`. */
  view<View>(prefix: string, view: (stored: StoredRun) => View): Promise<View> {
    return patiently(() => this.store.read(() => view(this.read(this.resolve(prefix)))));
  }

  /** The full id of the one collaboration that starts with `prefix`. */
  resolve(prefix: string): string {
    const start = prefix.toLowerCase();
    const sql = "SELECT id FROM collaborations WHERE id >= ? AND id < ? LIMIT 5";
    const matches = this.ids(sql, [start, `${start}~`]);
    const [id] = matches;
    if (id === undefined) {
      throw new BridgeError(
        "not_found",
        `No collaboration has an id that starts with "${prefix}". Look it up in the list of collaborations.`,
      );
    }
    if (matches.length > 1) {
      throw invalidInput(
        `"${prefix}" starts several ids (${matches.join(", ")}). Type more of it.`,
      );
    }
    return id;
  }

  findByKey(idempotencyKey: string): Run | undefined {
    return this.tables.runs.find({ idempotencyKey });
  }

  idsWithStatus(status: Run["status"]): string[] {
    return this.ids("SELECT id FROM collaborations WHERE status = ?", [status]);
  }

  /** By default, all. */
  newestWithStatus(status: Run["status"], limit = -1): string[] {
    const sql = "SELECT id FROM collaborations WHERE status = ? ORDER BY rowid DESC LIMIT ?";
    return this.ids(sql, [status, limit]);
  }

  count(): number {
    return Number(this.store.get("SELECT count(*) AS n FROM collaborations")?.n);
  }

  idsFollowing(id: string): string[] {
    return this.ids("SELECT id FROM collaborations WHERE follows = ?", [id]);
  }

  /** The runs that it follows up, oldest first, and then itself. */
  lineageOf(state: State): State[] {
    const { follows } = state.run;
    return follows === null ? [state] : [...this.lineageOf(this.read(follows).state), state];
  }

  /** The latest coding runs that have been applied to that checkout's working files. */
  codeAppliedIn(repository: string) {
    const latest = `WHERE repository = ? AND adoptions LIKE '%"as":"apply"%' ORDER BY rowid DESC LIMIT 20`;
    return this.tables.rows.coding.select(latest, [repository]);
  }

  /** Oldest first. */
  idsOfUncleanedCode(): string[] {
    const sql = "SELECT collaboration_id FROM code_changes WHERE stage != 'cleaned' ORDER BY rowid";
    return this.ids(sql);
  }

  idsWithOpenWork(): string[] {
    const turns = this.tables.rows.turns.select("WHERE outcome IS NULL");
    const runs = this.tables.rows.runs.select("WHERE outcome = 'running'");
    return [...new Set([...turns, ...runs].map((row) => row.collaborationId))];
  }

  /** Newest first, starting after the collaboration `before`. */
  page(limit: number, before: string | undefined, filter: Filter): string[] {
    const conditions = conditionsOf(this.store, filter);
    if (before !== undefined) {
      const sql = "rowid < (SELECT rowid FROM collaborations WHERE id = ?)";
      conditions.push({ sql, values: [before] });
    }
    const where = conditions.map(({ sql }) => sql).join(" AND ") || "TRUE";
    const sql = `SELECT id FROM collaborations WHERE ${where} ORDER BY rowid DESC LIMIT ?`;
    return this.ids(sql, [...conditions.flatMap(({ values }) => values), limit]);
  }

  /** For a query of one column. */
  private ids(sql: string, params?: SqlValue[]): string[] {
    return this.store.all(sql, params).map((row) => String(Object.values(row)[0]));
  }
}
