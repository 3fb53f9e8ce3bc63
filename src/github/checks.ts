import type { GitHubApi } from './api.ts';
import { onFault } from './failure.ts';

export interface Check {
  kind: 'check-run' | 'status' | 'workflow-run';
  id: number;
  name: string;
  state: 'pending' | 'awaiting-approval' | 'passed' | 'skipped' | 'failed';
  /** The check's title, or the status's description. */
  description: string;
  /** What else a check run says of its result. */
  report?: string;
  url: string | undefined;
  /** The slug of the app that made a check run, or the login that made a status, where GitHub tells. */
  by: string | undefined;
}

export interface HeadChecks {
  checks: Check[];
  /** Why `checks` may be incomplete. */
  unreadable: string[];
}

interface RestRun {
  id: number;
  name: string | null;
  status: string;
  conclusion: string | null;
  html_url?: string;
  output?: { title: string | null; summary?: string | null; text?: string | null };
  app?: { slug: string } | null;
  workflow_id?: number;
  event?: string;
}

interface RestStatus {
  id: number;
  context: string;
  state: string;
  description: string | null;
  target_url: string | null;
  creator?: { login: string } | null;
}

/** The check runs, statuses and workflow runs on one commit. A token that may read only some of them gets those. */
export async function readChecks(api: GitHubApi, sha: string): Promise<HeadChecks> {
  // Just after a push, GitHub may refuse a commit as unknown.
  const why = onFault(({ message }) => message, 'forbidden', 'not-found', 'refused');
  const read = <T>(what: string, needs: string, path: string, key: string, query = {}): Promise<T[] | string> =>
    api.list<T>({ to: `read the ${what} of ${sha.slice(0, 12)}`, needs }, path, key, query).catch(why);
  const [checkRuns, statuses, workflowRuns] = await Promise.all([
    read<RestRun>('check runs', 'Checks: read', `/commits/${sha}/check-runs`, 'check_runs'),
    read<RestStatus>('statuses', 'Commit statuses: read', `/commits/${sha}/status`, 'statuses'),
    read<RestRun>('workflow runs', 'Actions: read', '/actions/runs', 'workflow_runs', { head_sha: sha }),
  ]);
  const listed = <T>(list: T[] | string): T[] => (typeof list === 'string' ? [] : list);
  // A fine-grained token cannot read check runs at all; workflow runs then stand in for them.
  const covered = typeof checkRuns !== 'string' || listed(workflowRuns).length > 0;
  return {
    checks: [
      ...listed(checkRuns).map((run) => fromRun('check-run', run)),
      ...listed(statuses).map(fromStatus),
      ...newestOfEach(listed(workflowRuns)).map((run) => fromRun('workflow-run', run)),
    ],
    unreadable: [...(covered ? [] : [checkRuns]), statuses].filter((why) => typeof why === 'string'),
  };
}

/** A run that a newer one cancelled is still listed. */
function newestOfEach(runs: RestRun[]): RestRun[] {
  const oldestFirst = runs.toSorted((a, b) => a.id - b.id);
  return [...new Map(oldestFirst.map((run) => [`${run.workflow_id} ${run.name} ${run.event}`, run])).values()];
}

const STATES: Record<string, Check['state']> = {
  success: 'passed',
  neutral: 'passed',
  skipped: 'skipped',
  action_required: 'awaiting-approval',
  waiting: 'awaiting-approval',
};

function fromRun(kind: Check['kind'], run: RestRun): Check {
  const state = STATES[run.conclusion ?? run.status] ?? (run.status === 'completed' ? 'failed' : 'pending');
  const { id, name, output, html_url: url, app } = run;
  const report = [output?.summary, output?.text].filter(Boolean).join('\n');
  return { kind, id, name: name ?? 'workflow', state, description: output?.title ?? '', report, url, by: app?.slug };
}

function fromStatus({ id, context, state, description, target_url, creator }: RestStatus): Check {
  return {
    kind: 'status',
    id,
    name: context,
    state: state === 'success' ? 'passed' : state === 'pending' ? 'pending' : 'failed',
    description: description ?? '',
    url: target_url ?? undefined,
    by: creator?.login,
  };
}
