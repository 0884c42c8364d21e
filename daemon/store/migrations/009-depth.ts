export const depth = `
ALTER TABLE collaborations ADD COLUMN depth TEXT;
ALTER TABLE collaborations ADD COLUMN overview TEXT;
ALTER TABLE collaborations ADD COLUMN challenge TEXT;
ALTER TABLE verdicts ADD COLUMN work_id TEXT;
ALTER TABLE evidence ADD COLUMN reproduction TEXT;
ALTER TABLE snapshots ADD COLUMN shell TEXT;
ALTER TABLE snapshots ADD COLUMN shell_note TEXT;
ALTER TABLE code_changes ADD COLUMN tree TEXT;
ALTER TABLE code_changes ADD COLUMN incoming TEXT NOT NULL DEFAULT '{}';
ALTER TABLE code_changes ADD COLUMN contributed TEXT NOT NULL DEFAULT '{}';
`;
