export const draftDeltas = `
ALTER TABLE draft_versions DROP COLUMN diff;
ALTER TABLE draft_versions ADD COLUMN delta TEXT;
`;
