export const unattendedTurns = `
ALTER TABLE thread_turns ADD COLUMN unattended TEXT NOT NULL DEFAULT 'false';
ALTER TABLE thread_turns ADD COLUMN web TEXT NOT NULL DEFAULT 'true';

UPDATE thread_turns SET unattended = 'true', web = 'false'
WHERE status = 'queued' AND number = 1 AND thread LIKE 'routine-%';
`;
