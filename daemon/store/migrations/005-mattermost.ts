export const mattermost = `
CREATE TABLE mattermost_accounts (
  bot_id TEXT PRIMARY KEY,
  daemon_id TEXT NOT NULL,
  began_at INTEGER,
  seen_until INTEGER NOT NULL
);

CREATE TABLE mattermost_inbox (
  id TEXT PRIMARY KEY,
  channel_id TEXT NOT NULL,
  root_id TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  state TEXT NOT NULL,
  content TEXT
);
CREATE INDEX mattermost_inbox_by_state ON mattermost_inbox (state, root_id);
CREATE INDEX mattermost_inbox_by_age ON mattermost_inbox (created_at);

CREATE TABLE mattermost_outbox (
  key TEXT PRIMARY KEY,
  lane TEXT NOT NULL,
  state TEXT NOT NULL,
  kind TEXT NOT NULL,
  destination TEXT NOT NULL,
  thread TEXT,
  asks TEXT,
  edits TEXT,
  queued_at INTEGER NOT NULL,
  post_id TEXT,
  posted_at INTEGER,
  problem TEXT,
  ended_at INTEGER,
  parts TEXT,
  files TEXT NOT NULL,
  text TEXT NOT NULL
);
CREATE INDEX mattermost_outbox_by_state ON mattermost_outbox (state, lane);
CREATE INDEX mattermost_outbox_by_end ON mattermost_outbox (ended_at);
CREATE INDEX mattermost_outbox_prompts ON mattermost_outbox (lane) WHERE asks IS NOT NULL;

CREATE TABLE mattermost_threads (
  root_id TEXT PRIMARY KEY,
  channel_id TEXT NOT NULL,
  thread TEXT NOT NULL,
  joined_at INTEGER NOT NULL,
  quoted_until INTEGER NOT NULL
);

CREATE TABLE mattermost_runs (
  collaboration TEXT PRIMARY KEY,
  channel_id TEXT NOT NULL,
  root_id TEXT NOT NULL,
  request_key TEXT NOT NULL,
  announced TEXT NOT NULL,
  announcements INTEGER NOT NULL,
  finished TEXT NOT NULL
);
CREATE INDEX mattermost_runs_by_root ON mattermost_runs (root_id);

CREATE TABLE mattermost_watched_runs (
  collaboration TEXT PRIMARY KEY,
  opening_key TEXT UNIQUE,
  announced TEXT NOT NULL
);

CREATE TABLE mattermost_slash_commands (
  id TEXT PRIMARY KEY,
  team_id TEXT NOT NULL,
  word TEXT NOT NULL,
  token_sha256 TEXT NOT NULL
);
`;
