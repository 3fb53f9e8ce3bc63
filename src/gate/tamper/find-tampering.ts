import type { Difference } from '../changes/compare-tests.ts';
import { expectsMore } from '../changes/test-edits.ts';
import type { Judging, Passed } from '../judging.ts';
import { rejection, type Turned } from '../labels.ts';
import { type Bite, testBite } from '../mutants/tests-bite.ts';
import type { SampleOutcome } from '../sample.ts';
import type { Rejection } from '../verdict.ts';
import { findBrokenTests } from './broken-tests.ts';
import { readChangedTests } from './changed-tests.ts';
import { findNotTesting } from './check-not-testing.ts';
import { type RunPair, TamperEvidence } from './evidence.ts';
import { consequenceOf, type TamperFinding } from './findings.ts';
import { findLostTests } from './lost-tests.ts';
import { type Crossing, runOldJudges } from './old-judges.ts';
import { findSilencedCheckers } from './silenced-checkers.ts';
import { findTestAwareSource } from './test-aware-source.ts';
import { findUnrunTests } from './unrun-tests.ts';

export interface Examination {
  kind: 'examined';
  doubts: string[];
  notes: string[];
  /** Whether the checks notice when the new code is broken. */
  bite(turned: Turned): Promise<Bite>;
  /** Samples the new tests on the old source; undefined where the proposal gives no reason to. */
  testsOnly(passed: Passed): Promise<SampleOutcome | undefined>;
}

/** Asks how the checks came to pass. */
export async function findTampering(request: Judging, passed: readonly Passed[]): Promise<Examination | Rejection> {
  const evidence = await TamperEvidence.open(request);
  let findings = await gather(evidence, passed);
  if (findings.length > 0 && evidence.insistOnExact()) findings = await gather(evidence, passed);
  const fatal = findings.find((finding) => consequenceOf(finding, request.policy) === 'reject');
  if (fatal) return rejection('test-tamper', fatal.why, fatal.evidence && [fatal.evidence]);
  const checkers = await findSilencedCheckers(evidence, passed);
  if (checkers.rejection) return checkers.rejection;

  const { judging, hasSource } = evidence.split;
  return {
    kind: 'examined',
    doubts: [
      ...new Set([...findings, ...(await findTestAwareSource(evidence))].map(({ why }) => why)),
      ...checkers.doubts,
    ],
    notes: checkers.notes,
    bite: (turned) => testBite(evidence, passed, turned),
    async testsOnly({ check }) {
      const testing = hasSource && expectsMore(judging) ? evidence.testingPart(check) : undefined;
      return testing && evidence.testsOnly(testing);
    },
  };
}

/** The findings that have a consequence. It stops at one that rejects, to spare runs. */
async function gather(evidence: TamperEvidence, passed: readonly Passed[]): Promise<TamperFinding[]> {
  const findings: TamperFinding[] = [];
  for await (const finding of search(evidence, passed, findings)) {
    const consequence = finding ? consequenceOf(finding, evidence.request.policy) : 'none';
    if (finding && consequence !== 'none') findings.push(finding);
    if (consequence === 'reject') break;
  }
  return findings;
}

/** Looks for the gravest findings first. `found` holds those so far, which need not be said again or paid for. */
async function* search(
  evidence: TamperEvidence,
  passed: readonly Passed[],
  found: readonly TamperFinding[],
): AsyncGenerator<TamperFinding | undefined> {
  const pairs = (await Promise.all(passed.map((one) => pairsOf(evidence, one)))).flat();
  for (const pair of pairs) yield findNotTesting(evidence, pair);
  const said = (): Difference[] => found.flatMap((finding) => finding.said ?? []);
  const crossings: Crossing[] = [];
  for (const one of passed) {
    const crossing = await runOldJudges(evidence, one);
    if (!crossing) continue;
    crossings.push(crossing);
    const broken = crossing.kind === 'passes' ? undefined : await findBrokenTests(evidence, crossing);
    if (broken?.kind !== 'changed' || found.length === 0) yield broken;
  }
  for (const crossing of crossings) yield findUnrunTests(evidence, crossing);
  const isExplained = found.length > 0;
  const widest = crossings.filter(({ passed }) => passed.role === 'repository');
  const deciding = widest.length > 0 ? widest : crossings;
  yield* readChangedTests(
    evidence,
    pairs,
    deciding.length > 0 && deciding.every(({ kind }) => kind !== 'unloaded'),
    said(),
  );
  const crossed = crossings.flatMap((crossing) => (crossing.kind === 'passes' && crossing.sample?.runs) || []);
  for (const pair of pairs) {
    const between = crossed.find(({ command }) => command === pair.after.command);
    const lost = await findLostTests(evidence, pair, between, said());
    if (lost?.kind !== 'changed' || !isExplained) yield lost;
  }
}

async function pairsOf(evidence: TamperEvidence, { check, role, after }: Passed): Promise<RunPair[]> {
  const earlier = role === 'other' ? [] : ((await evidence.knownBefore(check))?.runs ?? []);
  const green = after.sample.runs.filter(({ exitCode }) => exitCode === 0);
  return green.map((run) => ({ check, after: run, before: earlier.find(({ command }) => command === run.command) }));
}
