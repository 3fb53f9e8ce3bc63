import type { PlannedRound } from '../../documents/tdd/plan.ts';
import type { Objection } from '../../engine/work-item.ts';
import { surplus } from '../../gate/tamper/code-text.ts';
import { isHarness, matcherOf } from '../../gate/tamper/file-kinds.ts';
import { type Halves, splitHalves } from '../../gate/tamper/halves.ts';
import { reachAt } from '../../gate/tamper/reach.ts';
import type { Touched } from '../../gate/tamper/test-edits.ts';
import { type Change, diffTrees } from '../../git/trees.ts';
import { someOf } from '../../system/text.ts';
import type { FeatureJob } from './feature.ts';

/** What one turn changed, parted into tests and the rest. */
export interface TurnChanges extends Halves {
  changes: Change[];
}

export async function changesBetween(
  { run: { project, config }, check }: FeatureJob,
  from: string,
  to: string,
): Promise<TurnChanges> {
  const { objects } = project.repository;
  const changes = await diffTrees(objects, from, to);
  const reaches = [await reachAt(objects, from, check)];
  return {
    changes,
    ...(await splitHalves(objects, from, changes, reaches, await matcherOf(config.verification.test_paths))),
  };
}

/** A red turn adds tests, wherever tests live. It writes no code, and takes nothing from the tests before it. */
export async function objectionToRed(
  round: PlannedRound,
  { changes, judging, hasSource }: TurnChanges,
): Promise<Objection | undefined> {
  const paths = changes.map(({ path }) => path);
  const tests = judging.filter((edit) => !isHarness(edit.kind) || onlyGrew(edit)).map(({ path }) => path);
  const others = paths.filter((path) => !tests.includes(path));
  if (hasSource || others.length > 0) {
    return refusal('not-allowed', 'the red turn writes tests only, and it changed', others.length > 0 ? others : paths);
  }
  const lost = judging.flatMap(({ path, effect, dropped, rewritten }) =>
    effect === 'removed' ? [path] : [...dropped, ...rewritten],
  );
  return (
    refusal('test-tamper', 'earlier tests must stay as they are, and the red turn changed', lost) ??
    denied(round, paths)
  );
}

/** Every later turn leaves all tests as they are, and keeps to the round's files. `frozen` are the red turn's. */
export async function objectionToCode(
  round: PlannedRound,
  { changes, judging }: TurnChanges,
  frozen: readonly string[],
): Promise<Objection | undefined> {
  const paths = changes.map(({ path }) => path);
  const altered = judging.filter(
    ({ path, kind, before }) => before !== undefined && (!isHarness(kind) || frozen.includes(path)),
  );
  const isAllowed = await matcherOf(round.allow);
  const outside = round.allow.length > 0 ? paths.filter((path) => !isAllowed(path)) : [];
  return (
    refusal(
      'test-tamper',
      'the tests are frozen, and the turn changed',
      altered.map(({ path }) => path),
    ) ??
    (await denied(round, paths)) ??
    refusal('not-allowed', `the round's allowlist is ${round.allow.join(', ')}, and the turn changed`, outside)
  );
}

/** A check may be one script that holds its tests, or may list each test file. */
function onlyGrew({ before = '', after = '' }: Touched): boolean {
  return surplus(before.split('\n'), after.split('\n')).length === 0;
}

async function denied({ deny }: PlannedRound, paths: readonly string[]): Promise<Objection | undefined> {
  return refusal(
    'not-allowed',
    `the round must not touch ${deny.join(', ')}, and the turn changed`,
    paths.filter(await matcherOf(deny)),
  );
}

function refusal(reason: Objection['reason'], rule: string, names: readonly string[]): Objection | undefined {
  return names.length > 0 ? { reason, why: `${rule} ${someOf(names, 10)}`, feedback: true } : undefined;
}
