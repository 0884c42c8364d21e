export const turnText = `
ALTER TABLE collaboration_turns ADD COLUMN prose TEXT;
ALTER TABLE thread_turns ADD COLUMN unfinished TEXT;
`;
