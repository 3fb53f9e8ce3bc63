import type { GitHubApi } from './api.ts';
import type { Check } from './checks.ts';
import { type CiVerdict, type Expectation, type Patience, waitForCi } from './ci.ts';
import { onFault } from './failure.ts';

interface SecondVerdict extends CiVerdict {
  /** What failed the first time, where that was run again. */
  firstFailure?: string;
  /** Why it could not be. */
  refusal?: string;
}

/** As `waitForCi`, but failed Actions jobs are run once more. GitHub counts the attempts, so a crash buys no third. */
export async function waitWithRerun(
  api: GitHubApi,
  sha: string,
  patience: Patience,
  expected: Expectation,
): Promise<SecondVerdict> {
  const first = await waitForCi(api, sha, patience, { ...expected, wholeRuns: true });
  const failures = first.checks.filter(({ state }) => state === 'failed');
  const runs = failures.filter(({ kind }) => kind === 'workflow-run');
  const mayPass = (check: Check): boolean =>
    check.workflow ? check.workflow.attempt === 1 : check.by === 'github-actions';
  if (runs.length === 0 || !failures.every(mayPass)) return first;

  const refusal = await rerunFailedJobs(api, runs).catch(onFault(({ message }) => message));
  if (refusal) return { ...first, refusal };
  return { ...(await waitForCi(api, sha, patience, { ...expected, rerun: failures })), firstFailure: first.why };
}

async function rerunFailedJobs(api: GitHubApi, runs: readonly Check[]): Promise<undefined> {
  for (const { id, name } of runs) {
    const purpose = { to: `run ${name} again`, needs: 'Actions: write' };
    const findResult = async (): Promise<object | undefined> => {
      const run = await api.get<{ run_attempt?: number }>(purpose, `/actions/runs/${id}`);
      return (run.run_attempt ?? 1) > 1 ? run : undefined;
    };
    await api.write({ ...purpose, method: 'POST', path: `/actions/runs/${id}/rerun-failed-jobs`, findResult });
  }
}
