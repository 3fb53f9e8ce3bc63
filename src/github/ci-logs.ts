import type { GitHubApi } from './api.ts';
import { type Check, readWorkflowRuns } from './checks.ts';
import { onFault } from './failure.ts';

interface CiLog {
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

/**
 * What the failed checks on a commit have to say. The text is as CI wrote it, secrets and all.
 * A log that cannot be read leaves less to go on, and stops nothing.
 */
export async function readCiLogs(api: GitHubApi, sha: string, failed: readonly Check[]): Promise<CiLog[]> {
  const jobs = await failedJobs(api, sha).catch(onFault((): RestJob[] => []));
  const checkOf = (job: RestJob): Check | undefined =>
    failed.find(({ id, name }) => job.check_run_url?.endsWith(`/${id}`) || job.name === name);
  const covered = new Set(jobs.map(checkOf));
  const others = failed.filter((check) => !covered.has(check) && (check.kind !== 'workflow-run' || jobs.length === 0));
  const sources = [
    ...jobs.map((job) => ({ name: job.name, job: job.id, check: checkOf(job) })),
    // An Actions job has the id of its check run.
    ...others.map((check) => ({ name: check.name, job: check.by === 'github-actions' ? check.id : undefined, check })),
  ];
  return Promise.all(
    sources.slice(0, MOST_LOGS).map(async ({ name, job, check }) => ({ name, text: await readLog(api, job, check) })),
  );
}

async function failedJobs(api: GitHubApi, sha: string): Promise<RestJob[]> {
  const jobs: RestJob[] = [];
  for (const run of (await readWorkflowRuns(api, sha)).filter(
    ({ state }) => state !== 'passed' && state !== 'skipped',
  )) {
    jobs.push(...(await api.list<RestJob>(ACTIONS, `/actions/runs/${run.id}/jobs`, 'jobs')));
  }
  return jobs.filter(({ conclusion }) => conclusion === 'failure' || conclusion === 'timed_out');
}

async function readLog(api: GitHubApi, job: number | undefined, check: Check | undefined): Promise<string> {
  if (job === undefined) return (await describe(api, check)) || 'This check gave no log.';
  return api.tail(ACTIONS, `/actions/jobs/${job}/logs`, LOG_LENGTH).then(
    // The cut may have split a secret, whose rest would not be known for one.
    (log) => (log.length < LOG_LENGTH ? log : log.slice(log.search(/\s/) + 1)),
    onFault(async ({ message }) => `${message}\n${await describe(api, check)}`.trim()),
  );
}

async function describe(api: GitHubApi, check: Check | undefined): Promise<string> {
  if (check?.kind !== 'check-run') return check?.description ?? '';
  const purpose = { to: "read the check's annotations", needs: 'Checks: read' };
  const notes = await api.list<RestAnnotation>(purpose, `/check-runs/${check.id}/annotations`).then(
    (all) => all.map(({ path, start_line, message }) => `${path}:${start_line}: ${message}`),
    onFault(({ message }) => [message]),
  );
  return [check.description, check.report, ...notes].filter(Boolean).join('\n').slice(0, LOG_LENGTH);
}
