import { oneLine } from '../system/text.ts';

/** For people: each column is as wide as its widest cell, of at most `limit` characters. */
export function aligned(rows: readonly string[][], limit?: number): string[] {
  const cells = rows.map((row) => row.map((cell) => oneLine(cell, limit)));
  const widths = cells.reduce<number[]>(
    (most, row) => row.map(({ length }, at) => Math.max(most[at] ?? 0, length)),
    [],
  );
  return cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** For scripts: no cell is empty, and none holds a tab. */
export function tabbed(cells: readonly string[], limit?: number): string {
  return cells.map((cell) => oneLine(cell, limit) || '-').join('\t');
}
