import { someOf } from '../system/text.ts';
import type { TestReport } from '../toolchains/runners/test-report.ts';
import { quoteCommand } from './labels.ts';
import type { CommandRun, Sample } from './sample.ts';
import { outputOf, testReportOf } from './test-report.ts';

export type Comparison = { kind: 'no-worse'; doubt?: string } | { kind: 'worse'; why: string };

/** Whether a check that was red already has got worse. */
export function compareReds(before: Sample, after: Sample): Comparison {
  const [was, is] = [before.failures[0], after.failures[0]];
  if (!is) return { kind: 'no-worse' };
  if (!was) return { kind: 'worse', why: 'it passed before this change' };
  if ((is.timedOut && !was.timedOut) || is.install) return { kind: 'worse', why: 'it ran to its end before' };
  const [old, now] = [testReportOf(was), testReportOf(is)];
  const why = old?.loaded ? whyWorse(old, now) : undefined;
  if (why) return { kind: 'worse', why };
  if ((old?.loaded && now && now.failed > 0) || gist(was) === gist(is)) return { kind: 'no-worse' };
  const doubt = `the output of ${quoteCommand(is.command)} does not tell whether it got worse`;
  return { kind: 'no-worse', doubt };
}

function whyWorse(old: TestReport, now: TestReport | undefined): string | undefined {
  if (!now?.loaded) return 'its tests ran before, and now do not all load';
  const failedBefore = new Set(old.names.failed);
  const fresh = now.names.failed.filter((name) => !failedBefore.has(name));
  if (fresh.length > 0) return `these tests did not fail before: ${someOf(fresh)}`;
  return now.failed > old.failed ? `${now.failed} tests fail, where ${old.failed} did` : undefined;
}

/** A run without what varies from one to the next: times, ids and the workspace's number. */
function gist(run: CommandRun): string {
  return `${run.exitCode} ${outputOf(run).replace(/\d+/g, '0')}`;
}
