export const terminals = `
CREATE TABLE thread_loans (
  id TEXT PRIMARY KEY,
  thread TEXT NOT NULL UNIQUE REFERENCES threads (name),
  agent TEXT NOT NULL,
  chapter INTEGER NOT NULL,
  cwd TEXT NOT NULL,
  resume TEXT,
  since INTEGER NOT NULL,
  holder TEXT NOT NULL,
  program_runs TEXT NOT NULL
);
ALTER TABLE thread_turns ADD COLUMN command TEXT;
ALTER TABLE thread_turns ADD COLUMN elsewhere TEXT;
`;
