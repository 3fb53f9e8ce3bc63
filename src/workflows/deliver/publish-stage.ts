import { pushFastForward } from '../../git/push.ts';
import { openPullRequest } from '../../github/pull-requests.ts';
import { awaitPerson, mergedAlready } from './obstacle.ts';
import { describePullRequest } from './pull-request-text.ts';
import { type BranchedItem, type Delivery, park, type Step } from './step.ts';
import { checkAuthority, fetchTarget } from './target-branch.ts';

/** Like each stage that acts on GitHub, it asks first what is already there, so a crash never makes a second of anything. */
export async function publish(delivery: Delivery, item: BranchedItem): Promise<Step> {
  const { project, api, queue, invocation } = delivery;
  const { branch, head } = item;
  const done =
    (await mergedAlready(delivery, item)) ?? (await checkAuthority(delivery, item, await fetchTarget(delivery)));
  if (done) return done;
  const push = await pushFastForward(project.repository, {
    remote: queue.remote,
    branch,
    commit: head,
    signal: invocation.signal,
  });
  if (push.kind !== 'pushed')
    return park(item, 'delivery-error', `the push ${push.kind === 'refused' ? 'was refused' : 'failed'}: ${push.why}`);

  const { title, body } = await describePullRequest(delivery, item);
  const { number, url } = await openPullRequest(api, { head: branch, base: queue.into, title, body });
  const published = { pullRequest: number, url };
  return {
    ...published,
    ...(queue.merge ? { stage: 'checking' } : awaitPerson({ ...item, url }, 'merge-withheld', '--no-merge was given')),
  };
}
