import { oneLine, shellQuote } from '../system/text.ts';
import type { ImportReport } from '../workflows/specs/import.ts';

export function importView(report: ImportReport, dryRun: boolean): string {
  const { slug, folder, format, source, tasks, leftOut } = report;
  const done = tasks.filter(({ status }) => status === 'completed').length;
  const lines = [
    `${dryRun ? 'Would import' : 'Imported'} ${source} (${format}) into ${folder}: ${tasks.length} Task(s), ${done} already done.`,
    `Verification: ${report.verification.join('; ')}`,
  ];
  for (const { id, items, chores, waitsFor, noChange, status } of tasks) {
    if (items.length > 1)
      lines.push(`joined: ${id}: ${items.at(-1)} with its failing tests ${items.slice(0, -1).join(', ')}`);
    if (chores.length > 0 && status === 'pending')
      lines.push(`no Task: ${chores.join(', ')} (only tests or a commit) will be ticked with ${id}`);
    if (waitsFor.length > 0)
      lines.push(`waits: ${id}: ${items.at(-1)} needs ${waitsFor.join(', ')}, which a person does`);
    if (noChange && status === 'pending') lines.push(`may change nothing: ${id}: ${items[0]} only runs checks`);
  }
  for (const { id, text, why } of leftOut) lines.push(`left out: ${id} ${oneLine(text, 300)} (${why})`);
  for (const name of report.enclosed) lines.push(`enclosed: ${name} is quoted in _prd.md, since git does not hold it`);
  if (format === 'github') lines.push('Each commit closes its issue once it reaches the default branch.');
  else if (!report.ticksSource) lines.push('The list is outside the repository, so landed Tasks are not ticked in it.');
  if (!dryRun && done < tasks.length) lines.push(`Next: roundfix implement --spec ${shellQuote(slug)}`);
  return lines.map((line) => oneLine(line, 2000)).join('\n');
}
