export const processes = `
CREATE TABLE process_families (
  id TEXT PRIMARY KEY,
  label TEXT NOT NULL,
  start_order INTEGER NOT NULL,
  leaders TEXT NOT NULL
);
`;
