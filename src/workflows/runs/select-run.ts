import { basename } from 'node:path';
import type { RunSummary } from '../../journal/run-summary.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { findRun, findRuns } from './find-runs.ts';

interface RunSelector {
  /** The operand, and `--run-id`. */
  ids: (string | undefined)[];
  spec?: string;
  pr?: string;
  headRepo?: string;
  headBranch?: string;
}

/** The Run that exactly one selector names. Any but an id names the Run that has not ended yet. */
export async function selectRun(invocation: Invocation, selector: RunSelector): Promise<RunSummary> {
  const { ids, spec, pr, headRepo, headBranch } = selector;
  const given = [...ids, spec, pr, headBranch].filter((value) => value !== undefined);
  if (given.length !== 1) throw usage(given.length === 0 ? 'no Run was named' : 'name the Run in one way only');
  if (headRepo !== undefined && headBranch === undefined) throw usage('--head-repo needs --head-branch');
  if (pr !== undefined && !/^#?[1-9]\d*$/.test(pr)) throw usage(`--pr takes a number, not "${pr}"`);
  const id = ids.find((value) => value !== undefined);
  if (id !== undefined) return findRun(invocation, id);

  const target = spec === undefined ? pr && `pr:${pr.replace('#', '')}` : `spec:${basename(spec)}`;
  const { runs } = await findRuns(invocation, { enough: 1 });
  const run = runs
    .filter(({ started }) => (target ? started.target === target : started.branch === headBranch))
    .find(({ ended, isUnclosed }) => !ended || isUnclosed);
  if (run) return run;
  throw new RoundfixError('preflight', `no Active Run on ${target ?? `branch ${headBranch}`}`, {
    hint: '`roundfix runs list` shows the Runs that are active.',
  });
}

function usage(message: string): RoundfixError {
  const hint = 'roundfix stop (<run-id> | --spec <slug> | --pr <number> | --head-branch <name>) [--force]';
  return new RoundfixError('usage', message, { hint });
}
