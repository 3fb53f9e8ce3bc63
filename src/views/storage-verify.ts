import type { JournalCheck } from '../workflows/runs/storage/verify.ts';

export function verifyStorageView(checks: readonly JournalCheck[]): string {
  const lines = checks.flatMap(({ journal, broken, torn, records }) => {
    if (broken) return `${journal}:${broken.line}: first bad line: ${broken.why}`;
    return torn ? `${journal}:${records + 1}: note: the last line is unfinished, and is ignored` : [];
  });
  const damaged = checks.filter(({ broken }) => broken).length;
  const records = checks.reduce((sum, check) => sum + check.records, 0);
  const summary =
    damaged > 0
      ? `Storage damaged: ${damaged} of ${checks.length} journal(s) break their hash chain.`
      : `Storage verified: ${checks.length} journal(s), ${records} record(s), every hash chain intact.`;
  return [...lines, summary].join('\n');
}
