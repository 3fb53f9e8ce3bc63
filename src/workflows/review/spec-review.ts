import { Rules } from '../../engine/rules.ts';
import type { RunInvocation } from '../../engine/run.ts';
import { type ImplementResult, implement } from '../implement/implement.ts';
import type { ImplementPlan } from '../implement/plan.ts';
import { type FixResult, fixUntilApproved } from './fix.ts';
import { chooseReviewers } from './reviewers.ts';

interface SpecReviewRequest {
  reviewers?: readonly string[];
  /** Called between the two Runs, where the first has ended Clean. */
  onImplemented?(result: ImplementResult): void;
}

/** `implement --review`: the Spec's Tasks, then rounds of review and fix, both under the rules of the start. */
export async function implementAndReview(
  plan: ImplementPlan,
  typed: RunInvocation,
  { reviewers, onImplemented }: SpecReviewRequest,
): Promise<{ implemented: ImplementResult; reviewed?: FixResult }> {
  const { project, config, tasks } = plan;
  const invocation = { ...typed, rules: new Rules(project) };
  // A missing reviewer should cost no work.
  chooseReviewers(config, invocation, reviewers);
  const implemented = await implement(plan, invocation);
  if (implemented.outcome !== 'Clean') return { implemented };
  onImplemented?.(implemented);

  const lists = tasks.flatMap(({ type, verification }) => (type === 'qa' ? [] : [verification]));
  const checks = [...new Map(lists.map((commands) => [commands.join('\n'), { commands }])).values()];
  const { allowRed, acceptTestChanges } = plan.request;
  const request = { branch: implemented.branch, checks, committedOnly: true, reviewers, allowRed, acceptTestChanges };
  return { implemented, reviewed: await fixUntilApproved({ project, config, invocation }, request) };
}
