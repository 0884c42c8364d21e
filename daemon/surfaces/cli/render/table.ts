/** Aligns all columns but the last, which may hold text of any width. */
export function table(rows: string[][], indent = ""): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  }
  return rows.map((row) => {
    const padded = row.slice(0, -1).map((cell, column) => cell.padEnd(widths[column] ?? 0));
    return indent + [...padded, ...row.slice(-1)].join("  ");
  });
}

export function checkbox(passed: boolean): string {
  return passed ? "[x]" : "[ ]";
}
