import { posix } from 'node:path';
import { blockingQuestion, readBuilderReport } from '../../documents/tdd/builder-report.ts';
import type { PlannedRound } from '../../documents/tdd/plan.ts';
import { carryOver } from '../../engine/candidate.ts';
import type { Objection, Proposal, WorkItem } from '../../engine/work-item.ts';
import { type SplitChanges, splitChanges } from '../../gate/changes/split-changes.ts';
import type { TestEdit } from '../../gate/changes/test-edits.ts';
import { type Change, diffTrees } from '../../git/trees.ts';
import { surplus } from '../../system/lines.ts';
import { someOf } from '../../system/text.ts';
import { checkScriptsAt } from '../../toolchains/check-scripts.ts';
import { isCode, isHarness } from '../../toolchains/file-kinds.ts';
import { matcherOf } from '../../toolchains/globs.ts';
import { toolchainWith } from '../../toolchains/toolchains.ts';
import type { FeatureJob } from './feature.ts';

/** What one turn changed, parted into tests and the rest. */
interface TurnChanges extends SplitChanges {
  changes: Change[];
}

/** A rule, and the files that break it. */
interface Breach {
  reason: Objection['reason'];
  rule: string;
  paths: string[];
}

type TurnRules = (changed: TurnChanges) => Promise<Breach[]>;

/** What a red turn may have to change for its tests to run, though it is no test. */
function isManifest(path: string): boolean {
  const name = posix.basename(path);
  // A manifest that is a program, as `setup.py` is, could hold the round's code.
  return (
    name === '.gitignore' ||
    (!isCode(name) && Boolean(toolchainWith('manifests', name) ?? toolchainWith('lockfiles', name)))
  );
}

export async function changesBetween({ run, check }: FeatureJob, from: string, to: string): Promise<TurnChanges> {
  const { objects } = run.project.repository;
  const changes = await diffTrees(objects, from, to);
  const isListed = await matcherOf(run.config.verification.test_paths);
  return {
    changes,
    ...(await splitChanges(objects, from, changes, [await checkScriptsAt(objects, from, check)], isListed)),
  };
}

/** A red turn adds tests, wherever tests live. It writes no code, and takes nothing from the tests before it. */
export function redRules(round: PlannedRound): TurnRules {
  return async ({ changes, judging, hasSource, toTestsOnly }) => {
    const tests = judging.filter((edit) => !isHarness(edit.kind) || onlyGrew(edit)).map(({ path }) => path);
    const manifests = pathsOf(changes).filter(
      (path) => isManifest(path) && judging.every((edit) => edit.path !== path || tests.includes(path)),
    );
    const rest = changes.filter(({ path }) => !manifests.includes(path));
    const others = pathsOf(rest).filter((path) => !tests.includes(path));
    // Where only tests' files changed, any source is in one that holds both.
    const mixed = rest.filter(({ path, after }) => hasSource && toTestsOnly.get(path) !== after);
    const weakened = judging.filter((edit) => edit.effect === 'removed' || edit.differences.length > 0);
    return [
      {
        reason: 'not-allowed',
        rule: 'the red turn writes tests only',
        paths: others.length > 0 ? others : pathsOf(mixed),
      },
      { reason: 'test-tamper', rule: 'earlier tests must stay as they are', paths: pathsOf(weakened) },
      await denied(round, changes),
      await notAllowed(
        round,
        manifests.filter((path) => !tests.includes(path)),
      ),
    ];
  };
}

/** Every later turn leaves all tests as they are, and keeps to the round's files. `frozen` are the red turn's. */
export function codeRules(round: PlannedRound, frozen: readonly string[] = []): TurnRules {
  return async ({ changes, judging }) => {
    // The gate judges edits to the check's own scripts and config.
    const altered = judging.filter(
      ({ path, kind, before }) => before !== undefined && (!isHarness(kind) || frozen.includes(path)),
    );
    return [
      { reason: 'test-tamper', rule: 'the tests are frozen', paths: pathsOf(altered) },
      await denied(round, changes),
      await notAllowed(round, pathsOf(changes)),
    ];
  };
}

/**
 * `item`, held to `rules`. Files that broke one are put back for the next turn: frozen tests are not committed yet,
 * so the builder could not restore them itself.
 */
export function underRules(job: FeatureJob, rules: TurnRules, item: WorkItem): WorkItem {
  const { run } = job;
  // The builder answers for its own edits, and not for what a commit hook made of them.
  const examine = async (proposal: Proposal, onto: string): Promise<{ changes: Change[]; broken: Breach[] }> => {
    const { tree } = await carryOver(run, item, proposal, onto);
    const changed = await changesBetween(job, item.seed ?? onto, tree);
    return { changes: changed.changes, broken: (await rules(changed)).filter(({ paths }) => paths.length > 0) };
  };
  return {
    ...item,
    async setting(earlier) {
      const { changes = [], broken = [] } = earlier ? await examine(earlier, run.landing.tip) : {};
      const offending = changes.filter(({ path }) => broken.some(({ paths }) => paths.includes(path)));
      return new Map(offending.map(({ path, before }) => [path, before]));
    },
    async screen(candidate) {
      const question = blockingQuestion(readBuilderReport(candidate.proposal.answer));
      if (question !== undefined) return { reason: 'blocked', why: `BLOCKED: ${question}`, feedback: false };
      const own = await item.screen?.(candidate);
      if (own?.reason === 'blocked') return own;
      const { broken } = await examine(candidate.proposal, candidate.onto);
      const why = broken.map(({ rule, paths }) => `${rule}, and the turn changed ${someOf(paths, 10)}`).join('; ');
      return broken[0] ? { reason: broken[0].reason, why, feedback: true } : own;
    },
  };
}

/** A check may be one script that holds its tests, or may list each test file. */
function onlyGrew({ before, after = '' }: TestEdit): boolean {
  return before === undefined || surplus(before.split('\n'), after.split('\n')).length === 0;
}

async function denied({ deny }: PlannedRound, changes: readonly Change[]): Promise<Breach> {
  const paths = pathsOf(changes).filter(await matcherOf(deny));
  return { reason: 'not-allowed', rule: `the round must not touch ${deny.join(', ')}`, paths };
}

async function notAllowed({ allow }: PlannedRound, changed: readonly string[]): Promise<Breach> {
  const isAllowed = await matcherOf(allow);
  const paths = allow.length > 0 ? changed.filter((path) => !isAllowed(path)) : [];
  return { reason: 'not-allowed', rule: `the round's allowlist is ${allow.join(', ')}`, paths };
}

function pathsOf(files: readonly { path: string }[]): string[] {
  return files.map(({ path }) => path);
}
