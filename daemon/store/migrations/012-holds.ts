export const holds = `
ALTER TABLE threads RENAME COLUMN held TO holds;
UPDATE threads SET holds = CASE holds WHEN 'true' THEN '[{"reason":"stopped"}]' ELSE '[]' END;
`;
