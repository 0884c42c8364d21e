export const conversations = `
CREATE TABLE threads (
  name TEXT PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agent TEXT NOT NULL,
  model TEXT,
  cwd TEXT NOT NULL,
  cwd_chosen TEXT NOT NULL,
  checkout TEXT,
  chapter INTEGER NOT NULL,
  session TEXT,
  grants TEXT NOT NULL,
  held TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL
);
CREATE INDEX threads_by_use ON threads (updated_at, id);

CREATE TABLE thread_turns (
  id TEXT PRIMARY KEY,
  thread TEXT NOT NULL REFERENCES threads (name),
  number INTEGER NOT NULL,
  chapter INTEGER NOT NULL,
  idempotency_key TEXT,
  origin TEXT,
  status TEXT NOT NULL,
  agent TEXT NOT NULL,
  model TEXT,
  cwd TEXT NOT NULL,
  access TEXT NOT NULL,
  goal_budget INTEGER,
  timeout_ms INTEGER,
  steers TEXT,
  retries TEXT,
  generation INTEGER,
  usage TEXT,
  created_at INTEGER NOT NULL,
  started_at INTEGER,
  ended_at INTEGER,
  failure TEXT,
  notices TEXT NOT NULL,
  attachments TEXT NOT NULL,
  artifacts TEXT NOT NULL,
  text TEXT NOT NULL,
  answer TEXT,
  UNIQUE (thread, number),
  UNIQUE (thread, idempotency_key)
);
CREATE INDEX thread_turns_by_status ON thread_turns (status, thread, number);

CREATE TABLE thread_inquiries (
  id TEXT PRIMARY KEY,
  thread TEXT NOT NULL REFERENCES threads (name),
  turn_id TEXT NOT NULL REFERENCES thread_turns (id),
  request TEXT NOT NULL,
  deadline INTEGER NOT NULL,
  outcome TEXT,
  answer TEXT
);
CREATE INDEX thread_inquiries_by_outcome ON thread_inquiries (thread, outcome);
`;
