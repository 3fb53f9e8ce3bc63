import { withLineEndsOf } from '../line-ends.ts';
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
  const lines = [
    `Delivered: ${delivered.join(', ') || 'none'}`,
    `New packages: ${summaryOf(report, 'new packages')}`,
    `Public types: ${summaryOf(report, 'public types')}`,
    `Invariants now enforced: ${summaryOf(report, 'invariants now enforced')}`,
    `Known follow-ups: ${summaryOf(report, 'known follow-ups', 'deviations', 'open questions')}`,
  ];
  const before = text || '# State\n';
  const gap = /[\r\n]$/.test(before) ? '\n' : '\n\n';
  return before + withLineEndsOf(before, `${gap}## Round ${number} — ${title} (DONE ${date})\n${lines.join('\n')}\n`);
}
