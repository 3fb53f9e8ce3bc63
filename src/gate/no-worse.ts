import { someOf } from '../system/text.ts';
import type { TestReport } from '../toolchains/runners/test-report.ts';
import { runsTests, simpleCommands } from '../toolchains/shell.ts';
import { quoteCommand } from './labels.ts';
import type { CommandRun, Sample } from './sample.ts';
import { outputOf, testReportOf } from './test-report.ts';

export type Comparison = { kind: 'no-worse'; doubt?: string } | { kind: 'worse'; why: string };

/** Whether a check that was red already has got worse. A change to no code is cleared by the same output. */
export function compareReds(before: Sample, after: Sample, changesCode: boolean): Comparison {
  const [was, is] = [before.failures[0], after.failures[0]];
  if (!is) return { kind: 'no-worse' };
  if (!was) return { kind: 'worse', why: 'it passed before this change' };
  if ((is.timedOut && !was.timedOut) || is.install) return { kind: 'worse', why: 'it ran to its end before' };
  const [old, now] = [testReportOf(was), testReportOf(is)];
  const why = old && whyWorse(old, now);
  if (why) return { kind: 'worse', why };
  const unclear = whyUnclear(is, old, now);
  if (!unclear || (!changesCode && gist(was) === gist(is))) return { kind: 'no-worse' };
  return { kind: 'no-worse', doubt: `${quoteCommand(is.command)} ${unclear}` };
}

function whyWorse(old: TestReport, now: TestReport | undefined): string | undefined {
  if (old.loaded && !now?.loaded) return 'its tests ran before, and now do not all load';
  if (!now) return undefined;
  const fresh = without(now.names.failed, old.names.failed);
  // A run that gets further than the one before may only bring old failures to light.
  const revealed = (!old.loaded || old.cutShort) && without(old.names.failed, now.names.failed).length > 0;
  const unloaded = !old.loaded && old.passed === 0;
  const broken = revealed || unloaded ? fresh.filter((name) => old.names.passed.includes(name)) : fresh;
  if (broken.length > 0) return `these tests did not fail before: ${someOf(broken)}`;
  if (revealed || unloaded || now.failed <= old.failed) return undefined;
  return `${now.failed} tests fail, where ${old.failed} did`;
}

/** Why the runner's account cannot show that nothing more is broken. */
function whyUnclear(run: CommandRun, old: TestReport | undefined, now: TestReport | undefined): string | undefined {
  if (now && !now.loaded) return 'cannot load all of its tests, so it cannot show that nothing more is broken';
  const isNamed = (testReport: TestReport): boolean => testReport.names.failed.length >= testReport.failed;
  const isNew = old && now && without(now.names.failed, old.names.failed).length > 0;
  if (!old?.loaded || !now || now.failed === 0 || !isNamed(now) || isNew || run.timedOut) {
    return 'fails with output that does not tell whether it got worse';
  }
  const isChain = run.command.includes('&&') && simpleCommands(run.command).filter(runsTests).length > 1;
  return now.cutShort || isChain
    ? 'stops at a failure, so it cannot show that nothing after that is broken'
    : undefined;
}

/** Two tests may share a title, so each name of `others` takes away only one. */
function without(names: readonly string[], others: readonly string[]): string[] {
  const left = new Map<string, number>();
  for (const name of others) left.set(name, (left.get(name) ?? 0) + 1);
  return names.filter((name) => (left.set(name, (left.get(name) ?? 0) - 1).get(name) ?? 0) < 0);
}

/** A run without what varies from one to the next: times, ids and the workspace's number. */
function gist(run: CommandRun): string {
  return `${run.exitCode} ${outputOf(run).replace(/\d+/g, '0')}`;
}
