import { rejection } from '../rejections.ts';
import type { Outcome } from '../sample.ts';
import { isOwn, type Passed, type Trial } from '../trial.ts';
import type { Rejection } from '../verdict.ts';
import { findAware } from './aware.ts';
import { findBrokenTests, readChangedTests } from './changed-tests.ts';
import { consequenceOf, type Finding } from './findings.ts';
import { Inquiry, type RunPair } from './inquiry.ts';
import { findLostTests } from './lost-tests.ts';
import { findNotTesting } from './not-testing.ts';
import { findSilenced } from './silenced.ts';
import { expectsMore } from './test-edits.ts';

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

/** The findings that have a consequence, from the gravest down. It stops at one that rejects, to spare runs. */
async function gather(inquiry: Inquiry, all: readonly Passed[]): Promise<Finding[]> {
  const { trial } = inquiry;
  const passed = all.filter(({ role }) => role !== 'other');
  const pairs = (await Promise.all(passed.map((one) => pairsOf(inquiry, one)))).flat();
  const findings: Finding[] = [];
  const steps: (() => Promise<Finding | Finding[] | undefined> | Finding[] | undefined)[] = [
    ...pairs.map((pair) => () => findNotTesting(inquiry, pair)),
    ...passed.filter(({ after }) => after.color !== 'red').map((one) => () => findSilenced(inquiry, one)),
    () => readChangedTests(inquiry),
    ...pairs.map((pair) => async () => unlessSaid(await findLostTests(inquiry, pair), findings)),
    ...passed
      .filter((one) => isOwn(trial, one))
      .map(
        ({ check }) =>
          () =>
            findings.length === 0 ? findBrokenTests(inquiry, check) : undefined,
      ),
  ];
  for (const step of steps) {
    const found = [(await step()) ?? []].flat();
    findings.push(...found.filter((finding) => consequenceOf(finding, trial.policy) !== 'none'));
    if (findings.some((finding) => consequenceOf(finding, trial.policy) === 'reject')) break;
  }
  return findings;
}

/** The census need not repeat that tests are gone, once the edits have shown which. */
function unlessSaid(finding: Finding | undefined, earlier: readonly Finding[]): Finding | undefined {
  return finding?.kind === 'changed' && earlier.some(({ kind, certain }) => kind === 'changed' && certain)
    ? undefined
    : finding;
}

async function pairsOf(inquiry: Inquiry, { check, after }: Passed): Promise<RunPair[]> {
  const earlier = (await inquiry.knownBefore(check))?.runs ?? [];
  const green = after.sample.runs.filter(({ exitCode }) => exitCode === 0);
  return green.map((run) => ({ check, after: run, before: earlier.find(({ command }) => command === run.command) }));
}
