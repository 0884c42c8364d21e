import type { Row, SqlValue, Store } from "./store";

type Fields<Item> = (keyof Item & string)[];

/** Maps the camelCase fields of a record to the snake_case columns of one table. */
export class Table<Item extends object> {
  constructor(
    private readonly store: Store,
    private readonly name: string,
    /** Fields kept as JSON text: objects, arrays and booleans. */
    private readonly jsonFields: Fields<Item> = [],
    /** Fields that a record lacks where the column is null. */
    private readonly optionalFields: Fields<Item> = [],
  ) {}

  insert(item: Item): void {
    const { columns, values } = this.encode(item);
    const slots = columns.map(() => "?").join(", ");
    this.store.run(`INSERT INTO ${this.name} (${columns.join(", ")}) VALUES (${slots})`, values);
  }

  update(match: Partial<Item>, changes: Partial<Item>): void {
    const { columns, values } = this.encode(changes);
    const assignments = columns.map((column) => `${column} = ?`).join(", ");
    const where = this.where(match);
    this.store.run(`UPDATE ${this.name} SET ${assignments} ${where.sql}`, [
      ...values,
      ...where.values,
    ]);
  }

  delete(match: Partial<Item>): void {
    const where = this.where(match);
    this.store.run(`DELETE FROM ${this.name} ${where.sql}`, where.values);
  }

  /** In the order they were inserted. */
  all(match: Partial<Item> = {}): Item[] {
    const where = this.where(match);
    return this.select(`${where.sql} ORDER BY rowid`, where.values);
  }

  /** As `all`, for a table with large columns that are not needed. */
  pick<Field extends Fields<Item>[number]>(fields: Field[], match: Partial<Item>) {
    const columns = fields.map((field) => `"${toSnakeCase(field)}"`).join(", ");
    const where = this.where(match);
    const sql = `SELECT ${columns} FROM ${this.name} ${where.sql} ORDER BY rowid`;
    return this.store.all(sql, where.values).map((row): Pick<Item, Field> => this.decode(row));
  }

  find(match: Partial<Item>): Item | undefined {
    const where = this.where(match);
    return this.select(`${where.sql} LIMIT 1`, where.values)[0];
  }

  /** `clauses` is SQL written in the source; anything from outside goes in `params`. */
  select(clauses: string, params: SqlValue[] = []): Item[] {
    const rows = this.store.all(`SELECT * FROM ${this.name} ${clauses}`, params);
    return rows.map((row) => this.decode(row));
  }

  private where(match: Partial<Item>): { sql: string; values: SqlValue[] } {
    const { columns, values } = this.encode(match);
    const conditions = columns.map((column) => `${column} IS ?`).join(" AND ");
    return { sql: conditions ? `WHERE ${conditions}` : "", values };
  }

  private encode(item: Partial<Item>): { columns: string[]; values: SqlValue[] } {
    const entries = Object.entries<unknown>(item);
    return {
      columns: entries.map(([field]) => `"${toSnakeCase(field)}"`),
      values: entries.map(([field, value]) => {
        if (value === null || value === undefined) return null;
        return this.isJson(field) ? JSON.stringify(value) : (value as SqlValue);
      }),
    };
  }

  private decode(row: Row): Item {
    const item: Record<string, unknown> = {};
    for (const column of Object.keys(row)) {
      const field = toCamelCase(column);
      const value = row[column];
      if (value === null && (this.optionalFields as string[]).includes(field)) continue;
      item[field] = this.isJson(field) && value !== null ? JSON.parse(String(value)) : value;
    }
    return item as Item;
  }

  private isJson(field: string): boolean {
    return (this.jsonFields as string[]).includes(field);
  }
}

const toSnakeCase = remembering((field) =>
  field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
);

const toCamelCase = remembering((column) =>
  column.replace(/_([a-z])/g, (_match, letter: string) => letter.toUpperCase()),
);

/** The same few names are converted for every row. */
function remembering(convert: (name: string) => string): (name: string) => string {
  const known = new Map<string, string>();
  return (name) => {
    const converted = known.get(name) ?? convert(name);
    known.set(name, converted);
    return converted;
  };
}
