import type { GitHubApi } from './api.ts';
import type { Check } from './checks.ts';
import { GitHubError } from './failure.ts';

export interface CiLog {
  name: string;
  /** The end of the log; or else the check's annotations, or why there is neither. */
  text: string;
}

interface RestJob {
  id: number;
  name: string;
  conclusion: string | null;
  check_run_url?: string;
}

interface RestAnnotation {
  path: string;
  start_line: number;
  message: string;
}

const LOG_LENGTH = 50_000;
const MOST_LOGS = 5;
const ACTIONS = { to: 'read the CI log', needs: 'Actions: read' };

/** What the failed checks on a commit have to say. The text is as CI wrote it, secrets and all. */
export async function readCiLogs(api: GitHubApi, sha: string, failed: readonly Check[]): Promise<CiLog[]> {
  const jobs = await failedJobs(api, sha).catch(orElse<RestJob[]>(() => []));
  const isJob = (check: Check): boolean =>
    check.kind === 'workflow-run'
      ? jobs.length > 0
      : jobs.some((job) => job.check_run_url?.endsWith(`/${check.id}`) || job.name === check.name);
  const readers = [
    ...jobs.map(({ id, name }) => ({ name, read: () => api.tail(ACTIONS, `/actions/jobs/${id}/logs`, LOG_LENGTH) })),
    ...failed.filter((check) => !isJob(check)).map((check) => ({ name: check.name, read: () => describe(api, check) })),
  ];
  return Promise.all(
    readers.slice(0, MOST_LOGS).map(async ({ name, read }) => ({ name, text: await read().catch(orElse(String)) })),
  );
}

async function failedJobs(api: GitHubApi, sha: string): Promise<RestJob[]> {
  const runs = await api.list<RestJob>(ACTIONS, '/actions/runs', 'workflow_runs', { head_sha: sha });
  const jobs: RestJob[] = [];
  for (const run of runs.filter(({ conclusion }) => conclusion !== 'success' && conclusion !== 'skipped')) {
    jobs.push(...(await api.list<RestJob>(ACTIONS, `/actions/runs/${run.id}/jobs`, 'jobs')));
  }
  return jobs.filter(({ conclusion }) => conclusion === 'failure' || conclusion === 'timed_out');
}

async function describe(api: GitHubApi, { kind, id, description }: Check): Promise<string> {
  const purpose = { to: "read the check's annotations", needs: 'Checks: read' };
  const notes = kind === 'check-run' ? await api.list<RestAnnotation>(purpose, `/check-runs/${id}/annotations`) : [];
  const lines = [description, ...notes.map((note) => `${note.path}:${note.start_line}: ${note.message}`)];
  return lines.join('\n').trim().slice(0, LOG_LENGTH) || 'This check gave no log.';
}

/** A log that cannot be read leaves less to go on, and stops nothing. */
function orElse<T>(fallback: (why: string) => T): (error: unknown) => T {
  return (error) => {
    if (error instanceof GitHubError) return fallback(error.message);
    throw error;
  };
}
