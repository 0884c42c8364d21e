import initSqlJs from "sql.js";
import type { Engine } from "../../daemon/store/store";
import { migrations } from "../../daemon/store/migrations";
import type { World } from "./world";

const MAX_COMMITS = 20_000;

/** A seed is one transaction, so that all seeds can share the database and its statements. */
const AS_SAVEPOINT = {
  "BEGIN IMMEDIATE": ["SAVEPOINT change"],
  COMMIT: ["RELEASE change"],
  ROLLBACK: ["ROLLBACK TO change", "RELEASE change"],
};

const database = new (await initSqlJs()).Database();
database.exec("PRAGMA journal_mode = MEMORY; PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = ON");
for (const migration of migrations) database.exec(migration);
const statements = new Map();

function query(sql: string, params: unknown[] = []): any[] {
  if (!statements.has(sql)) {
    const statement = database.prepare(sql);
    statements.set(sql, { statement, columns: statement.getColumnNames() });
  }
  const { statement, columns } = statements.get(sql);
  const rows = [];
  try {
    statement.bind(params);
    while (statement.step()) {
      const row = {};
      for (const [index, value] of statement.get().entries()) row[columns[index]] = value;
      rows.push(row);
    }
  } finally {
    statement.reset();
  }
  return rows;
}

/** SQLite in memory, where a crash undoes each commit that had not reached the disk. */
export class Disk implements Engine {
  readonly name = "sql.js";
  readonly query = query;
  /** Rises with every commit and every recovery. */
  version = 0;
  /** As with node:sqlite. Otherwise commits wait, and share a write, as with sql.js. */
  private readonly isSynchronous: boolean;
  /** Savepoints are numbered by the commits since nothing last waited. */
  private committed = 0;
  private saved = 0;
  private waiting: (() => void)[] = [];

  constructor(private readonly world: World) {
    this.isSynchronous = world.random.chance(0.4);
    query("BEGIN");
    query("SAVEPOINT after0");
  }

  /** Whether a read now sees only what would survive a crash. */
  get isSaved(): boolean {
    return this.world.life.alive && this.saved === this.committed;
  }

  exec(sql: string): void {
    for (const statement of AS_SAVEPOINT[sql]) query(statement);
  }

  flush(): Promise<void> {
    return new Promise((resolve) => {
      this.version += 1;
      if (this.version > MAX_COMMITS) return this.world.fail("The daemon commits without end.");
      query(`SAVEPOINT after${++this.committed}`);
      this.waiting.push(resolve);
      if (this.committed === this.saved + 1) this.startSaving();
    });
  }

  recover(): void {
    query(`ROLLBACK TO after${this.saved}`);
    this.forgetSavepoints();
    this.waiting = [];
    this.version += 1;
  }

  prepareForWriting(): void {}

  close(): void {
    query("ROLLBACK");
  }

  private startSaving(): void {
    const { world } = this;
    const batch = this.waiting.splice(0);
    const finish = () => {
      world.mayCrash("before a commit is saved", 0.008);
      if (!world.life.alive) return;
      this.saved += batch.length;
      world.mayCrash("after a commit is saved", 0.008);
      if (!world.life.alive) return;
      for (const resolve of batch) resolve();
      if (this.waiting.length > 0) this.startSaving();
      else this.forgetSavepoints();
    };
    if (this.isSynchronous) finish();
    else world.whileAlive(world.random.pick([1, 12, 130]), finish);
  }

  private forgetSavepoints(): void {
    query("RELEASE after0");
    query("SAVEPOINT after0");
    this.committed = this.saved = 0;
  }
}
