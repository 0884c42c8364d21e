export const threadWork = `
ALTER TABLE threads ADD COLUMN access TEXT;

CREATE TABLE thread_changes (
  thread TEXT NOT NULL REFERENCES threads (name),
  root TEXT NOT NULL,
  base TEXT,
  result TEXT,
  saved_tree TEXT,
  problem TEXT,
  since INTEGER NOT NULL,
  PRIMARY KEY (thread, root)
);

ALTER TABLE mattermost_threads ADD COLUMN in_main_box TEXT NOT NULL DEFAULT 'false';
CREATE INDEX mattermost_threads_by_conversation ON mattermost_threads (thread);
CREATE INDEX mattermost_threads_by_channel ON mattermost_threads (channel_id);
`;
