export const routines = `
CREATE TABLE routines (
  name TEXT PRIMARY KEY,
  status TEXT NOT NULL,
  paused_because TEXT,
  schedule TEXT NOT NULL,
  next_run_at INTEGER,
  last_slot INTEGER,
  missed TEXT NOT NULL,
  destination TEXT,
  failed_runs INTEGER NOT NULL,
  failed_deliveries INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  task TEXT NOT NULL
);

CREATE TABLE routine_receipts (
  id TEXT PRIMARY KEY,
  routine TEXT NOT NULL REFERENCES routines (name),
  slot INTEGER NOT NULL,
  "trigger" TEXT NOT NULL,
  outcome TEXT NOT NULL,
  summary TEXT,
  skipped TEXT,
  thread TEXT,
  turn TEXT,
  collaboration TEXT,
  "commit" TEXT,
  generation INTEGER,
  delivery TEXT NOT NULL,
  delivery_key TEXT UNIQUE,
  started_at INTEGER,
  ended_at INTEGER
);
CREATE INDEX routine_receipts_by_routine ON routine_receipts (routine);
CREATE UNIQUE INDEX routine_receipts_open ON routine_receipts (routine) WHERE ended_at IS NULL;
`;
