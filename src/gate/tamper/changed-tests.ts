import { testsRun } from '../../toolchains/runners/test-report.ts';
import type { Difference } from '../changes/compare-tests.ts';
import type { TestEdit } from '../changes/test-edits.ts';
import { isLibrary } from '../changes/test-file.ts';
import { testReportOf } from '../test-report.ts';
import type { RunPair, TamperEvidence } from './evidence.ts';
import { permits, type TamperFinding } from './findings.ts';
import { describeDifferences } from './notes.ts';
import { isNamed } from './test-names.ts';

/**
 * What the edits show of tests that are gone, skipped or ask less. Unless the old tests were seen to pass on the new
 * source (`oldTestsRan`), every change to what they expect counts. `said` are the differences that a note has already.
 */
export function readChangedTests(
  { split, request }: TamperEvidence,
  pairs: readonly RunPair[],
  oldTestsRan: boolean,
  said: readonly Difference[],
): TamperFinding[] {
  const counts = (edit: TestEdit, difference: Difference): boolean => {
    if (
      said.includes(difference) ||
      (difference.what === 'skipped' && pairs.some((pair) => stillRuns(pair, difference)))
    )
      return false;
    if (edit.kind === 'script') return difference.weakens;
    if (!oldTestsRan) return true;
    // Data is only known to be a list of cases where fewer tests run, which the census tells better.
    return difference.weakens && !(edit.kind === 'data' && pairs.some(({ after }) => testReportOf(after)));
  };
  // Tests that still pass without a helper did not need it, unless another has come in its place.
  const isUnneeded = ({ effect, old }: TestEdit): boolean =>
    effect === 'removed' &&
    old !== undefined &&
    isLibrary(old) &&
    split.judging.every((edit) => edit.effect !== 'added');
  const found = split.judging
    .filter((edit) => !isUnneeded(edit))
    .flatMap((edit) =>
      edit.differences.filter((each) => counts(edit, each)).map((difference) => ({ difference, edit })),
    );
  const unpermitted = found.filter(({ edit }) => !permits(request.policy, [edit]));
  if (unpermitted.length === 0) return [];
  const differences = unpermitted.map(({ difference }) => difference);
  const certain = unpermitted.some(
    ({ edit, difference }) => !edit.presumed && difference.weakens && difference.test !== undefined,
  );
  return [{ kind: 'changed', certain, why: describeDifferences(differences), said: differences }];
}

/** A skip whose condition does not hold here. */
function stillRuns({ before, after }: RunPair, { test = '' }: Difference): boolean {
  const [was, is] = [testReportOf(before), testReportOf(after)];
  if (is?.names.passed.some((name) => isNamed(name, test)))
    return !is.names.skipped.some((name) => isNamed(name, test));
  return (
    was !== undefined &&
    is?.counted === true &&
    is.skipped <= was.skipped &&
    testsRun(is) >= testsRun(was) &&
    is.names.passed.length === 0
  );
}
