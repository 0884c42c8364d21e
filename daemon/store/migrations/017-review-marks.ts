export const reviewMarks = `
ALTER TABLE routines ADD COLUMN reviewed TEXT;
`;
