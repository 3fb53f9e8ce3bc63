import { oneLine } from '../../system/text.ts';
import { appendSection } from '../markdown.ts';
import { asProse, unbroken, wrapped } from '../tidy-markdown.ts';
import { type BuilderReport, summaryOf } from './builder-report.ts';

export const STATE_FILE = 'docs/STATE.md';

export interface FinishedRound {
  number: number;
  title: string;
  date: string;
  /** Criteria, or a known issue such as `#3`. */
  delivered: readonly string[];
  report: BuilderReport;
}

/** The running summary with one more round at its end. */
export function withRound(text: string, { number, title, date, delivered, report }: FinishedRound): string {
  const fields = {
    'Delivered:': delivered.join(', ') || 'none',
    'New packages:': summaryOf(report, 'new packages'),
    'Public types:': summaryOf(report, 'public types'),
    'Invariants now enforced:': summaryOf(report, 'invariants now enforced'),
    'Known follow-ups:': summaryOf(report, 'known follow-ups', 'deviations', 'open questions'),
  };
  const lines = Object.entries(fields).map(([label, said]) => wrapped(label, asProse(said)));
  const heading = unbroken(`Round ${number} — ${asProse(oneLine(title))} (DONE ${date})`);
  return appendSection(text || '# State\n', heading, lines.join('\n'));
}
