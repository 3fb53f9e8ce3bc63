import type { Outcome } from '../../journal/events.ts';
import type { Ending } from '../../workflows/feedback/report.ts';

const CODES: Partial<Record<Outcome, number>> = {
  Clean: 0,
  Held: 0,
  Stopped: 0,
  CleanUnverified: 3,
  ReviewSkipped: 3,
};

export function exitCodeOf({ outcome, error }: Ending): number {
  if (error?.kind === 'preflight') return 2;
  return error?.kind === 'interrupted' ? 130 : (CODES[outcome] ?? 1);
}
