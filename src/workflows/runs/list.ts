import type { RunSummary } from '../../journal/run-summary.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { findRuns } from './find-runs.ts';

interface ListRequest {
  state: string;
  limit: string;
  /** Every repository, not only this one. */
  all: boolean;
}

export interface RunList {
  runs: RunSummary[];
  /** How many were left out for their state, and how many more for the limit. */
  hidden: { active: number; terminal: number; older: number };
  /** The newest finished Runs, where active ones were asked for and there is none. */
  latest: RunSummary[];
  complete: boolean;
}

const LATEST = 5;
const USAGE = 'roundfix runs list [--state active|terminal|all] [--limit N] [--all]';

export async function listRuns(invocation: Invocation, { state, limit, all }: ListRequest): Promise<RunList> {
  if (!['active', 'terminal', 'all'].includes(state))
    throw new RoundfixError('usage', `unknown state "${state}"`, { hint: USAGE });
  if (!/^\d+$/.test(limit))
    throw new RoundfixError('usage', `--limit takes a whole number, or 0 for all, not "${limit}"`, { hint: USAGE });

  const enough = Number(limit) || undefined;
  const { runs, unreadable, unread } = await findRuns(invocation, { everywhere: all, enough });
  const matching = runs.filter(({ ended }) => state === 'all' || state === (ended ? 'terminal' : 'active'));
  const shown = matching.slice(0, enough);
  const others = runs.length - matching.length;
  return {
    runs: shown,
    hidden: {
      active: state === 'terminal' ? others : 0,
      terminal: state === 'active' ? others + unread : 0,
      older: matching.length - shown.length + (state === 'active' ? 0 : unread),
    },
    latest: state === 'active' && matching.length === 0 ? runs.slice(0, LATEST) : [],
    complete: unreadable.length === 0,
  };
}
