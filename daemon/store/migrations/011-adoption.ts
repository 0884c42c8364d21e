export const adoption = `
ALTER TABLE code_changes ADD COLUMN recent_subjects TEXT NOT NULL DEFAULT '[]';
ALTER TABLE code_changes ADD COLUMN "update" TEXT;
`;
