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
  /** The id of that app. */
  app?: number;
  /** Of a workflow run: its file, and how often it has been run. */
  workflow?: { path: string | undefined; attempt: number };
}

export interface HeadChecks {
  checks: Check[];
  /** Why `checks` may be incomplete. */
  unreadable: string[];
  /** The token cannot read check runs, and workflow runs stand in for them. */
  hidesJobs?: boolean;
}

interface RestRun {
  id: number;
  name: string | null;
  status: string;
  conclusion: string | null;
  html_url?: string;
  output?: { title: string | null; summary?: string | null; text?: string | null };
  app?: { id: number; slug: string } | null;
  check_suite?: { id: number } | null;
  check_suite_id?: number;
  path?: string;
  run_attempt?: number;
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
  const runs = listed(workflowRuns);
  const replaced = runs.filter((run) => isReplaced(run, runs));
  const isCurrent = ({ check_suite: suite }: RestRun): boolean =>
    !suite || !replaced.some(({ check_suite_id }) => check_suite_id === suite.id);
  return {
    checks: [
      ...listed(checkRuns)
        .filter(isCurrent)
        .map((run) => fromRun('check-run', run)),
      ...listed(statuses).map(fromStatus),
      ...newestOf(runs),
    ],
    unreadable: [...(covered ? [] : [checkRuns]), statuses].filter((why) => typeof why === 'string'),
    hidesJobs: typeof checkRuns === 'string',
  };
}

/** The newest run of each workflow on one commit. */
export async function readWorkflowRuns(api: GitHubApi, sha: string): Promise<Check[]> {
  const purpose = { to: `read the workflow runs of ${sha.slice(0, 12)}`, needs: 'Actions: read' };
  return newestOf(await api.list<RestRun>(purpose, '/actions/runs', 'workflow_runs', { head_sha: sha }));
}

function newestOf(runs: RestRun[]): Check[] {
  return runs.filter((run) => !isReplaced(run, runs)).map((run) => fromRun('workflow-run', run));
}

function isReplaced(run: RestRun, all: readonly RestRun[]): boolean {
  return all.some((other) => replaces(other, run));
}

/**
 * A commit keeps every run of a workflow, each with check runs of its own. A run for another event tests something
 * else, so it replaces only one that was cancelled; and a run that was skipped says nothing of an earlier result.
 */
function replaces(newer: RestRun, older: RestRun): boolean {
  const isSameWorkflow = (newer.workflow_id ?? newer.name) === (older.workflow_id ?? older.name);
  if (!isSameWorkflow || newer.id <= older.id || newer.conclusion === 'skipped') return false;
  return newer.event === older.event || older.conclusion === 'cancelled';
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
  // The path of a workflow may end in the ref that it was read from.
  const workflow =
    kind === 'workflow-run' ? { path: run.path?.split('@')[0], attempt: run.run_attempt ?? 1 } : undefined;
  const description = output?.title ?? '';
  return { kind, id, name: name ?? 'workflow', state, description, report, url, by: app?.slug, app: app?.id, workflow };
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
