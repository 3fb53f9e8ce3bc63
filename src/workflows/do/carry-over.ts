import { pinTree } from '../../engine/kept-work.ts';
import { mergeBase, resolveCommit } from '../../git/commits.ts';
import type { Repository } from '../../git/repository.ts';
import { treeOf } from '../../git/trees.ts';
import type { Job } from '../../journal/job-events.ts';
import type { Invocation } from '../../system/invocation.ts';
import { requestKey } from '../review/request-item.ts';
import { newestRequest, wholeRequest } from './request.ts';

/**
 * A finished job as one that has landed nothing yet, with all that its branch holds as kept work. The loop then merges
 * that onto the branch that it began from, and gives its agent the conflicts. No branch is rewritten: it gets a new one.
 */
export async function carriedOver(
  repository: Repository,
  job: Job,
  lastRun: string,
  { note }: Invocation,
): Promise<Job> {
  const { objects } = repository;
  const [tip, target] = [`refs/heads/${job.branch}`, `refs/heads/${job.from}`];
  let number = 2;
  while (await resolveCommit(objects, `${tip}-${number}`)) number++;
  const branch = `${job.branch}-${number}`;
  const anew = { ...job, request: wholeRequest(job), followUps: [], lastWords: undefined, branch };
  await pinTree(repository, {
    scope: `do:${job.id}`,
    item: requestKey(newestRequest(anew)),
    run: lastRun,
    base: (await mergeBase(repository, tip, [target])) ?? job.base,
    tree: await treeOf(objects, (await resolveCommit(objects, tip)) ?? tip),
  });
  note(`The work is carried over to the newest ${job.from}, as ${branch}. ${job.branch} is left as it is.`);
  return anew;
}
