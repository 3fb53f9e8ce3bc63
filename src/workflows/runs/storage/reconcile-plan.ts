import { dirname } from 'node:path';
import { loadConfig } from '../../../config/load.ts';
import { specLayoutOf } from '../../../documents/spec-location.ts';
import { runBranch } from '../../../engine/kept-work.ts';
import { openProject, type Project } from '../../../engine/project.ts';
import { isAncestor, worktreeOf } from '../../../git/branches.ts';
import { isLive } from '../../../journal/liveness.ts';
import { runFiles } from '../../../journal/run-folder.ts';
import { emptyRunState, readRunState } from '../../../journal/run-state.ts';
import type { RunSummary } from '../../../journal/run-summary.ts';
import { RoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { findRun, findRuns } from '../find-runs.ts';
import { type Classified, classify, type Target, targetOf } from './classify.ts';
import { findResidue, type Residue } from './residue.ts';
import { siteOf } from './sites.ts';

export type ReconcileMode = 'apply' | 'discard-superseded' | 'discard' | 'carry-forward';

export interface Step extends Classified {
  runId: string;
  /** Missing where its journal is. */
  run: RunSummary | undefined;
  residue: Residue | undefined;
  target: Target | undefined;
  action: 'none' | 'preserve' | 'release' | 'discard' | 'carry-forward';
  /** Why it is preserved, though the mode asks otherwise. */
  refusal?: string;
}

export interface ReconcilePlan {
  project: Project;
  mode: ReconcileMode;
  steps: Step[];
}

/** Looks at every finished Spec Run, and at any other that has left something; or at one. It changes nothing. */
export async function planReconcile(
  invocation: Invocation,
  mode: ReconcileMode,
  named?: string,
): Promise<ReconcilePlan> {
  const project = await openProject(invocation);
  const { repository, stateDir } = project;
  const config = loadConfig(repository.root, invocation);
  const layout = specLayoutOf(repository.root, config.specs.root);
  const residues = await findResidue(siteOf(project), config.worktree.location);
  const allPins = [...residues.values()].flatMap(({ pins }) => pins);
  const steps: Step[] = [];
  for (const [runId, run] of await candidates(invocation, project, residues, named)) {
    const residue = residues.get(runId);
    const target = residue && (await targetOf(repository, run?.started.branch));
    const state = residue ? readRunState(stateDir, runId) : emptyRunState();
    const found = {
      runId,
      run,
      residue,
      target,
      ...(await classify({ repository, layout, state, residue, target, allPins })),
    };
    const action = actionFor(mode, found);
    const refusal = await objectionTo(project, { ...found, action });
    steps.push({ ...found, action: refusal ? 'preserve' : action, refusal });
  }
  return { project, mode, steps };
}

async function candidates(
  invocation: Invocation,
  { stateDir }: Project,
  residues: ReadonlyMap<string, Residue>,
  named: string | undefined,
): Promise<Map<string, RunSummary | undefined>> {
  const { runs, unreadable } = await findRuns(invocation);
  // A damaged journal is as good as none, but a newer Roundfix's Run is not ours to judge.
  const newer = unreadable.filter(({ error }) => error.kind === 'preflight');
  const known = new Set([...runs, ...newer].map(({ id }) => id));
  const strays = [...residues.keys()].filter((id) => !known.has(id) && !isLive(runFiles(stateDir, id)));
  if (named === undefined) {
    const wanted = runs.filter(({ id, started, ended }) => ended && (residues.has(id) || started.kind === 'implement'));
    return new Map([...wanted.map((run) => [run.id, run] as const), ...strays.map((id) => [id, undefined] as const)]);
  }
  if (strays.includes(named)) return new Map([[named, undefined]]);
  const run = await findRun(invocation, named);
  if (run.ended && run.stateDir === stateDir) return new Map([[run.id, run]]);
  throw new RoundfixError('preflight', `Run ${run.id} ${run.ended ? 'belongs to another repository' : 'is active'}`, {
    hint: run.ended
      ? `Run this in ${dirname(run.stateDir)}.`
      : `Wait for it, or end it with \`roundfix stop ${run.id}\`.`,
  });
}

function actionFor(mode: ReconcileMode, { classification }: Classified): Step['action'] {
  if (classification === 'released') return 'none';
  if (mode === 'carry-forward') return mode;
  if (classification === 'safe') return 'release';
  return mode === 'discard' || (mode === 'discard-superseded' && classification === 'superseded')
    ? 'discard'
    : 'preserve';
}

async function objectionTo({ repository }: Project, step: Step): Promise<string | undefined> {
  const { runId, run, residue, target, action } = step;
  if (action === 'release' || action === 'discard') {
    const worktree = residue?.head && (await worktreeOf(repository, runBranch(runId)));
    return worktree ? `its Run Branch is checked out in ${worktree}` : undefined;
  }
  if (action !== 'carry-forward') return undefined;
  if (!residue?.head || step.classification !== 'unintegrated') return 'none of its commits is waiting for its branch';
  if (!target || target.branch !== run?.started.branch) return 'the branch that it was to land on is gone';
  if (await isAncestor(repository, target.head, residue.head)) return undefined;
  return `${target.branch} has moved, so the result would be a tree that was never judged; run the same command again, which judges the kept work there without an agent`;
}
