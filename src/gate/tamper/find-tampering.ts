import { expectsMore } from '../changes/test-edits.ts';
import { isOwn, type Passed, type Trial } from '../judging.ts';
import { rejection } from '../labels.ts';
import type { Outcome } from '../sample.ts';
import type { Rejection } from '../verdict.ts';
import { findBrokenTests, findLostTests, readChangedTests } from './changed-tests.ts';
import { findNotTesting } from './check-not-testing.ts';
import { Inquiry, type RunPair } from './evidence.ts';
import { consequenceOf, type Finding } from './findings.ts';
import { findSilenced } from './silenced-tests.ts';
import { findAware } from './test-aware-source.ts';

export interface Examination {
  kind: 'examined';
  doubts: string[];
  /** Samples the new tests on the old source; undefined where the proposal gives no reason to. */
  testsOnly(passed: Passed): Promise<Outcome | undefined>;
}

/** Asks how the checks came to pass. */
export async function examine(trial: Trial, passed: readonly Passed[]): Promise<Examination | Rejection> {
  const inquiry = await Inquiry.open(trial);
  let findings = await gather(inquiry, passed);
  if (findings.length > 0 && inquiry.insistOnExact()) findings = await gather(inquiry, passed);
  const fatal = findings.find((finding) => consequenceOf(finding, trial.policy) === 'reject');
  if (fatal) return rejection('test-tamper', fatal.why, fatal.evidence && [fatal.evidence]);

  const { judging, hasSource } = inquiry.halves;
  return {
    kind: 'examined',
    doubts: [...new Set([...findings, ...(await findAware(inquiry))].map(({ why }) => why))],
    async testsOnly({ check }) {
      const testing = hasSource && expectsMore(judging) ? inquiry.testingPart(check) : undefined;
      return testing && inquiry.testsOnly(testing);
    },
  };
}

/** The findings that have a consequence. It stops at one that rejects, to spare runs. */
async function gather(inquiry: Inquiry, passed: readonly Passed[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  for await (const finding of search(inquiry, passed, findings)) {
    const consequence = finding ? consequenceOf(finding, inquiry.trial.policy) : 'none';
    if (finding && consequence !== 'none') findings.push(finding);
    if (consequence === 'reject') break;
  }
  return findings;
}

/** Looks for the gravest findings first. `found` holds those so far, which need not be said again or paid for. */
async function* search(
  inquiry: Inquiry,
  passed: readonly Passed[],
  found: readonly Finding[],
): AsyncGenerator<Finding | undefined> {
  const pairs = (await Promise.all(passed.map((one) => pairsOf(inquiry, one)))).flat();
  for (const pair of pairs) yield findNotTesting(inquiry, pair);
  for (const one of passed) if (one.role !== 'other' && one.after.color !== 'red') yield findSilenced(inquiry, one);
  yield* readChangedTests(inquiry);
  for (const pair of pairs) {
    const lost = await findLostTests(inquiry, pair);
    if (lost?.kind !== 'changed' || !found.some(({ kind, certain }) => kind === 'changed' && certain)) yield lost;
  }
  for (const one of passed)
    if (found.length === 0 && isOwn(inquiry.trial, one)) yield findBrokenTests(inquiry, one.check);
}

async function pairsOf(inquiry: Inquiry, { check, role, after }: Passed): Promise<RunPair[]> {
  const earlier = role === 'other' ? [] : ((await inquiry.knownBefore(check))?.runs ?? []);
  const green = after.sample.runs.filter(({ exitCode }) => exitCode === 0);
  return green.map((run) => ({ check, after: run, before: earlier.find(({ command }) => command === run.command) }));
}
