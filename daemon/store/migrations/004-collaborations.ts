export const collaborations = `
CREATE TABLE collaborations (
  id TEXT PRIMARY KEY,
  mode TEXT NOT NULL,
  goal TEXT NOT NULL,
  status TEXT NOT NULL,
  phase TEXT NOT NULL,
  cause TEXT,
  resume_at INTEGER,
  workspace TEXT,
  repository TEXT,
  idempotency_key TEXT UNIQUE,
  require_evidence TEXT NOT NULL,
  web TEXT NOT NULL,
  follows TEXT,
  earlier_goals TEXT NOT NULL,
  sources TEXT NOT NULL,
  scope TEXT,
  synthesizer TEXT NOT NULL,
  draft_version INTEGER NOT NULL,
  step TEXT NOT NULL,
  stalls TEXT NOT NULL,
  budget TEXT NOT NULL,
  allowance TEXT NOT NULL,
  spent TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL
);
CREATE INDEX collaborations_by_status ON collaborations (status, id);
CREATE INDEX collaborations_by_workspace ON collaborations (workspace);
CREATE INDEX collaborations_by_repository ON collaborations (repository);

CREATE TABLE seats (
  collaboration_id TEXT NOT NULL REFERENCES collaborations,
  seat TEXT NOT NULL,
  agent TEXT NOT NULL,
  runtime TEXT NOT NULL,
  runtime_version TEXT NOT NULL,
  scripted TEXT NOT NULL,
  confined TEXT NOT NULL,
  web_search TEXT NOT NULL,
  requested_model TEXT,
  requested_effort TEXT,
  session_id TEXT,
  model TEXT,
  effort TEXT,
  usage TEXT NOT NULL,
  resume TEXT,
  seen TEXT NOT NULL,
  PRIMARY KEY (collaboration_id, seat)
);

CREATE TABLE collaboration_turns (
  collaboration_id TEXT NOT NULL REFERENCES collaborations,
  id TEXT NOT NULL,
  seat TEXT NOT NULL,
  step INTEGER NOT NULL,
  phase TEXT NOT NULL,
  candidate_id TEXT,
  prompt_chars INTEGER NOT NULL,
  generation INTEGER,
  session_id TEXT,
  model TEXT,
  effort TEXT,
  usage TEXT NOT NULL,
  outcome TEXT,
  failure TEXT,
  started_at INTEGER NOT NULL,
  ended_at INTEGER,
  PRIMARY KEY (collaboration_id, id)
);
CREATE INDEX open_collaboration_turns ON collaboration_turns (outcome) WHERE outcome IS NULL;

CREATE TABLE messages (
  collaboration_id TEXT NOT NULL REFERENCES collaborations,
  id TEXT NOT NULL,
  author TEXT NOT NULL,
  kind TEXT NOT NULL,
  text TEXT NOT NULL,
  reply_to TEXT,
  pending TEXT NOT NULL,
  phase TEXT NOT NULL,
  hash TEXT NOT NULL,
  idempotency_key TEXT,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (collaboration_id, id)
);

CREATE TABLE draft_versions (
  collaboration_id TEXT NOT NULL REFERENCES collaborations,
  version INTEGER NOT NULL,
  base_version INTEGER NOT NULL,
  author TEXT NOT NULL,
  reason TEXT NOT NULL,
  sha256 TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  content TEXT NOT NULL,
  diff TEXT NOT NULL,
  PRIMARY KEY (collaboration_id, version)
);

CREATE TABLE evidence (
  collaboration_id TEXT NOT NULL REFERENCES collaborations,
  id TEXT NOT NULL,
  added_by TEXT NOT NULL,
  claim TEXT NOT NULL,
  source TEXT NOT NULL,
  file TEXT,
  quote TEXT NOT NULL,
  quote_checked TEXT NOT NULL,
  researched TEXT NOT NULL,
  searched TEXT NOT NULL,
  "check" TEXT,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (collaboration_id, id)
);

CREATE TABLE ledger (
  collaboration_id TEXT NOT NULL REFERENCES collaborations,
  id TEXT NOT NULL,
  kind TEXT NOT NULL,
  raised_by TEXT NOT NULL,
  text TEXT NOT NULL,
  blocking TEXT NOT NULL,
  assignee TEXT,
  anchor TEXT,
  assessment TEXT,
  responses TEXT NOT NULL,
  status TEXT NOT NULL,
  resolution TEXT,
  closed_by TEXT,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (collaboration_id, id)
);

CREATE TABLE decisions (
  collaboration_id TEXT NOT NULL REFERENCES collaborations,
  id TEXT NOT NULL,
  "by" TEXT NOT NULL,
  item TEXT,
  text TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (collaboration_id, id)
);

CREATE TABLE verdicts (
  collaboration_id TEXT NOT NULL REFERENCES collaborations,
  turn_id TEXT NOT NULL,
  seat TEXT NOT NULL,
  candidate_id TEXT NOT NULL,
  version INTEGER NOT NULL,
  round INTEGER NOT NULL,
  verdict TEXT NOT NULL,
  summary TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (collaboration_id, turn_id)
);

CREATE TABLE leases (
  collaboration_id TEXT NOT NULL REFERENCES collaborations,
  section TEXT NOT NULL,
  seat TEXT NOT NULL,
  turn_id TEXT NOT NULL,
  expires_at INTEGER NOT NULL,
  PRIMARY KEY (collaboration_id, section)
);

CREATE TABLE research_calls (
  collaboration_id TEXT NOT NULL REFERENCES collaborations,
  seat TEXT NOT NULL,
  turn_id TEXT NOT NULL,
  kind TEXT NOT NULL,
  target TEXT NOT NULL,
  at INTEGER NOT NULL
);
CREATE INDEX research_calls_by_collaboration ON research_calls (collaboration_id);

CREATE TABLE tool_effects (
  collaboration_id TEXT NOT NULL REFERENCES collaborations,
  hash TEXT NOT NULL,
  result TEXT NOT NULL,
  PRIMARY KEY (collaboration_id, hash)
);

CREATE TABLE snapshots (
  collaboration_id TEXT PRIMARY KEY REFERENCES collaborations,
  repository TEXT NOT NULL,
  subfolder TEXT NOT NULL,
  "commit" TEXT NOT NULL,
  uncommitted_on TEXT,
  base TEXT,
  files TEXT NOT NULL,
  instructions TEXT NOT NULL,
  diff TEXT NOT NULL
);

CREATE TABLE code_changes (
  collaboration_id TEXT PRIMARY KEY REFERENCES collaborations,
  repository TEXT NOT NULL,
  subfolder TEXT NOT NULL,
  base TEXT NOT NULL,
  "commit" TEXT NOT NULL,
  test_command TEXT NOT NULL,
  test_command_from TEXT NOT NULL,
  setup_command TEXT,
  uncommitted_on TEXT,
  carry_over TEXT,
  stage TEXT NOT NULL,
  installed TEXT,
  split TEXT,
  touched TEXT NOT NULL,
  uncommitted TEXT NOT NULL,
  conflict TEXT,
  consents TEXT NOT NULL,
  notices TEXT NOT NULL,
  warnings TEXT NOT NULL,
  adoptions TEXT NOT NULL,
  files TEXT NOT NULL,
  instructions TEXT NOT NULL,
  diff TEXT
);

CREATE TABLE command_runs (
  collaboration_id TEXT NOT NULL REFERENCES collaborations,
  id INTEGER NOT NULL,
  purpose TEXT NOT NULL,
  tree TEXT NOT NULL,
  command TEXT NOT NULL,
  "commit" TEXT NOT NULL,
  step INTEGER NOT NULL,
  outcome TEXT NOT NULL,
  exit_code INTEGER,
  duration_ms INTEGER NOT NULL,
  sandbox TEXT NOT NULL,
  grants TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  tail TEXT NOT NULL,
  PRIMARY KEY (collaboration_id, id)
);
CREATE INDEX open_command_runs ON command_runs (outcome) WHERE outcome = 'running';
`;
