import { posix } from 'node:path';
import { MANIFEST } from '../../documents/manifest.ts';
import type { RunInvocation } from '../../engine/run.ts';
import type { ImplementPlan } from '../implement/plan.ts';
import type { FixRequest } from './fix.ts';
import { chooseReviewers } from './reviewers.ts';

/** The loop that follows a Spec. Call it before the first Task, so that a missing reviewer costs no work. */
export function planSpecReview(
  { config, destination, spec, tasks }: ImplementPlan,
  invocation: RunInvocation,
  reviewers: readonly string[] | undefined,
): FixRequest {
  chooseReviewers(config, invocation, reviewers);
  const lists = tasks.flatMap(({ type, verification }) => (type === 'qa' ? [] : [verification]));
  const distinct = new Map(lists.map((commands) => [commands.join('\n'), { commands }]));
  return {
    branch: destination.branch,
    checks: [...distinct.values()],
    frozen: [
      posix.join(spec.folder, MANIFEST),
      posix.join(spec.folder, '_authorization.md'),
      ...spec.tasks.map(({ path }) => path),
    ],
    committedOnly: true,
  };
}
