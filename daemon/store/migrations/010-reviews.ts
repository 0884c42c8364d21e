export const reviews = `
ALTER TABLE snapshots ADD COLUMN git_dir TEXT;
ALTER TABLE snapshots ADD COLUMN coverage TEXT;
ALTER TABLE snapshots ADD COLUMN reading TEXT;
ALTER TABLE snapshots ADD COLUMN parts_read TEXT;
ALTER TABLE snapshots ADD COLUMN dismissed TEXT;
`;
