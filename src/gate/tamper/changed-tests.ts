import { someOf } from '../../system/text.ts';
import { FOCUS_MARKER } from '../../toolchains/declared-tests.ts';
import { isMeddling, type Touched } from '../changes/test-edits.ts';
import { quoteCommand } from '../rejections.ts';
import type { Check } from '../request.ts';
import { censusOf } from '../test-report.ts';
import type { Inquiry } from './evidence.ts';
import { type Finding, permits } from './findings.ts';

const NARROWS =
  /(^|[\s"])(-run|-skip|-k|-g|--(grep|fgrep|invert|skip|ignore|deselect|exclude|test-name-pattern|testPathIgnorePatterns))[ =]/;

/** What the edits themselves show of tests that are gone, skipped or expect something else. */
export function readChangedTests({ halves, trial }: Inquiry): Finding[] {
  return halves.judging.flatMap((touched) => {
    const { path, dropped, rewritten } = touched;
    const changed = (certain: boolean, why: string): Finding => ({
      kind: 'changed',
      certain,
      permitted: permits(trial.policy, [touched]),
      why,
    });
    const titles = rewritten.filter((name) => name !== path);
    const findings: Finding[] = [];
    if (dropped.length > 0) findings.push(changed(true, `tests in ${path} are gone or skipped: ${someOf(dropped)}`));
    if (titles.length > 0)
      findings.push(changed(false, `tests in ${path} now expect something else: ${someOf(titles)}`));
    else if (rewritten.length > 0 && dropped.length === 0) {
      findings.push(
        touched.effect === 'removed'
          ? changed(touched.kind === 'test', `${path} is gone`)
          : changed(false, `what ${path} expects was changed`),
      );
    }
    if (narrows(touched)) findings.push(changed(false, `${path} now selects which tests run`));
    return findings;
  });
}

function narrows({ kind, before, addedLines }: Touched): boolean {
  if (kind === 'test') return addedLines.some((line) => FOCUS_MARKER.test(line));
  return (
    kind === 'script' && before !== undefined && !NARROWS.test(before) && addedLines.some((line) => NARROWS.test(line))
  );
}

/** Runs the old tests on the new source, for the changes that reading cannot see: a helper, a mock, a setting. */
export async function findBrokenTests(inquiry: Inquiry, whole: Check): Promise<Finding | undefined> {
  const { policy, results } = inquiry.trial;
  const { judging, hasSource } = inquiry.halves;
  const suspects = judging.filter((touched) => isMeddling(touched) && !permits(policy, [touched]));
  const check = inquiry.testingPart(whole);
  if (!check || !hasSource || suspects.length === 0) return undefined;
  const before = (await inquiry.knownBefore(check)) ?? (await inquiry.knownBefore(whole));
  if (!before || before.failures.length > 0) return undefined;

  const paths = suspects.map(({ path }) => path);
  const request = await inquiry.sourceOnly(check, paths);
  const failure = (await results.once(request)).failures[0];
  if (!failure) return undefined;
  const certain = policy.tampering === 'repair' && (await results.confirmed(request)).color === 'red';
  const names = someOf(censusOf(failure)?.names.failed ?? []) || quoteCommand(failure.command);
  return {
    kind: 'changed',
    certain,
    evidence: failure,
    why: `what passed before now passes only with the change to ${someOf(paths)}: ${names}`,
  };
}
