import { readBranchRules } from '../../github/branch-rules.ts';
import { patienceOf } from '../../github/ci.ts';
import { expectedWorkflows } from '../../github/expected-workflows.ts';
import { waitWithRerun } from '../../github/rerun.ts';
import { catchUp } from './catch-up.ts';
import { obstacleTo, pullRequestOf } from './obstacle.ts';
import { type BranchedItem, type Delivery, park, type Step } from './step.ts';

export async function awaitChecks(delivery: Delivery, item: BranchedItem): Promise<Step> {
  const { project, config, api, queue, invocation } = delivery;
  const { branch, head } = item;
  const [pull, rules] = await Promise.all([pullRequestOf(delivery, item), readBranchRules(api, queue.into)]);
  const detour = (await obstacleTo(delivery, item, pull)) ?? (await catchUp(delivery, item, pull, rules));
  if (detour) return detour;

  const workflows = await expectedWorkflows(project.repository.objects, head, { head: branch, base: queue.into });
  const required = rules.requiredChecks;
  const patience = patienceOf(config, invocation.signal);
  const { state, why, firstFailure, refusal } = await waitWithRerun(api, head, patience, { required, workflows });
  if (state === 'passed')
    return { stage: 'merging', warning: firstFailure && `${firstFailure} failed, and passed when run again` };
  if (state === 'failed') {
    const aside = firstFailure ? ' (after one rerun)' : refusal ? ` (${refusal})` : '';
    return park(
      item,
      'checks-failed',
      `these checks failed: ${why}${aside}`,
      `rerun them, or commit a fix to ${branch}`,
    );
  }
  if (state === 'none' && workflows.length + required.length === 0)
    return { stage: 'merging', warning: 'no CI ran, and the repository has no workflows for a pull request' };
  // A pull request that conflicts starts no CI, and GitHub may only now know of the conflict.
  return (
    (await obstacleTo(delivery, item)) ??
    park(item, 'checks-timeout', `the checks gave no answer (${state}): ${why}`, `look at ${item.url}`)
  );
}
