import { readLog } from './check-log.ts';
import { quoteCommand } from './rejections.ts';
import type { Sample } from './sample.ts';

export type Comparison = { kind: 'no-worse'; doubt?: string } | { kind: 'worse'; why: string };

/** Whether a check that was red already has got worse. */
export function compareReds(before: Sample, after: Sample): Comparison {
  const [was, is] = [before.failures[0], after.failures[0]];
  if (!is) return { kind: 'no-worse' };
  if (!was) return { kind: 'worse', why: 'it passed before this change' };
  if ((is.timedOut && !was.timedOut) || is.install) return { kind: 'worse', why: 'it ran to its end before' };
  if (was.exitCode === is.exitCode && gist(was.log) === gist(is.log)) return { kind: 'no-worse' };
  const doubt = `${quoteCommand(is.command)} was red before and still is; its output does not tell whether it got worse`;
  return { kind: 'no-worse', doubt };
}

/** The output without what varies from run to run: times, ids and the workspace's number. */
function gist(log: string): string {
  return readLog(log, 2 ** 20).text.replace(/\d+/g, '0');
}
