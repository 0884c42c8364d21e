export const testing = `
ALTER TABLE code_changes ADD COLUMN folder TEXT;
ALTER TABLE code_changes ADD COLUMN build_command TEXT;
ALTER TABLE code_changes ADD COLUMN checks TEXT;
ALTER TABLE code_changes ADD COLUMN search_path TEXT;
ALTER TABLE code_changes ADD COLUMN standing TEXT;
ALTER TABLE code_changes ADD COLUMN proposal TEXT;
ALTER TABLE code_changes ADD COLUMN returned_in_step INTEGER;
ALTER TABLE code_changes ADD COLUMN first_run INTEGER NOT NULL DEFAULT 1;
ALTER TABLE code_changes ADD COLUMN left_out TEXT NOT NULL DEFAULT '[]';
ALTER TABLE snapshots ADD COLUMN left_out TEXT NOT NULL DEFAULT '[]';
ALTER TABLE command_runs ADD COLUMN name TEXT;
ALTER TABLE command_runs ADD COLUMN built TEXT;
ALTER TABLE command_runs ADD COLUMN tests TEXT;

-- Unfinished runs have their dependencies and their tests settled again, by today's rules.
UPDATE code_changes SET
  installed = NULL,
  first_run = 1 + (SELECT count(*) FROM command_runs WHERE collaboration_id = code_changes.collaboration_id)
WHERE collaboration_id IN (SELECT id FROM collaborations WHERE status NOT IN ('completed', 'cancelled'));

-- Each is removed once its snapshot refs have been moved into the bridge's own storage.
CREATE TABLE repositories_with_snapshots (root TEXT PRIMARY KEY);
INSERT INTO repositories_with_snapshots
  SELECT repository FROM snapshots
  UNION SELECT repository FROM code_changes WHERE uncommitted_on IS NOT NULL;
`;
