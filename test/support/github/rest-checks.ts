import { page, problem } from './rest.ts';

export const APP_IDS = { 'github-actions': 15368 };

/** The checks that `github.checks` gives for a commit now, each with an id that stays the same. */
function checksOn(github, sha) {
  return github.checks(sha, github.polls[sha] ?? 0, github.reruns[sha] ?? 0).map((check) => {
    const key = `${sha} ${check.name} ${check.run}`;
    const { id = github.nextId(), attempt = 1 } = github.knownChecks.get(key) ?? {};
    const { conclusion = null, status = conclusion ? 'completed' : 'in_progress', app = 'github-actions' } = check;
    github.knownChecks.set(key, { ...check, id, attempt, sha, status, conclusion, app });
    return github.knownChecks.get(key);
  });
}

const withCheck = (handle) => (github, request, id) => {
  const check = [...github.knownChecks.values()].find((item) => item.id === Number(id));
  return check ? handle(check, request, github) : problem(404, 'Not Found');
};

const run = ({ id, name, status, conclusion, sha }) => ({ id, name, status, conclusion, head_sha: sha });

const idOf = (name) => [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 2 ** 31, 0);

function workflowRun(check) {
  const { id, name, workflow = `${name}.yml`, event = 'pull_request', attempt } = check;
  const file = { path: `.github/workflows/${workflow}`, workflow_id: idOf(workflow) };
  return { ...run(check), ...file, event, check_suite_id: id, run_attempt: attempt };
}

function rerun(check, _, github) {
  if (check.status !== 'completed') return problem(403, 'This workflow is already running');
  check.attempt++;
  github.reruns[check.sha] = (github.reruns[check.sha] ?? 0) + 1;
  return { status: 201, text: '', headers: { 'content-length': '0' } };
}

function checkRuns(github, request, sha) {
  // A workflow that awaits approval has a run, but no jobs and so no check runs.
  const started = checksOn(github, sha).filter((check) => !check.state && check.conclusion !== 'action_required');
  const shape = (check) => ({
    ...run(check),
    app: { id: APP_IDS[check.app] ?? idOf(check.app), slug: check.app },
    check_suite: { id: check.id },
    output: { title: check.description ?? null },
  });
  return page(request, started.map(shape), 'check_runs');
}

function combinedStatus(github, request, sha) {
  const statuses = checksOn(github, sha)
    .filter((check) => check.state)
    .map(({ id, name, state, description = null }) => ({ id, context: name, state, description, target_url: null }));
  const worst = ['error', 'failure', 'pending', 'success'].find((state) => statuses.some((s) => s.state === state));
  github.polls[sha] = (github.polls[sha] ?? 0) + 1;
  return page(request, statuses, 'statuses', { state: worst ?? 'pending' });
}

function workflowRuns(github, request) {
  const checks = checksOn(github, request.url.searchParams.get('head_sha'));
  return page(
    request,
    checks.filter((check) => !check.state && check.app === 'github-actions').map(workflowRun),
    'workflow_runs',
  );
}

const jobs = (check, request, github) =>
  page(request, [{ ...run(check), check_run_url: `${github.url}/check-runs/${check.id}` }], 'jobs');

const logs = (check, _, github) => ({ status: 302, headers: { location: `${github.logsUrl}/${check.id}` } });

export const CHECK_ROUTES = [
  [/^GET \/commits\/(\w+)\/check-runs$/, 'checks:read', checkRuns],
  [/^GET \/commits\/(\w+)\/status$/, 'statuses:read', combinedStatus],
  [/^GET \/actions\/runs$/, 'actions:read', workflowRuns],
  [/^GET \/actions\/runs\/(\d+)$/, 'actions:read', withCheck((check) => ({ body: workflowRun(check) }))],
  [/^POST \/actions\/runs\/(\d+)\/rerun-failed-jobs$/, 'actions:write', withCheck(rerun)],
  [/^GET \/actions\/runs\/(\d+)\/jobs$/, 'actions:read', withCheck(jobs)],
  [/^GET \/actions\/jobs\/(\d+)\/logs$/, 'actions:read', withCheck(logs)],
  [/^GET \/check-runs\/(\d+)\/annotations$/, 'checks:read', withCheck((check, r) => page(r, check.annotations ?? []))],
];
