import { loadConfig } from '../../config/load.ts';
import type { Source } from '../../github/findings/collect.ts';
import type { Invocation } from '../../system/invocation.ts';
import { findRepositoryCheck } from '../../toolchains/infer-check.ts';
import type { FixPlan } from './conduct.ts';
import { HeadBranch } from './head-branch.ts';
import { assertOneReviewPerPush } from './review-request.ts';
import { reviewRoots } from './round-store.ts';
import { openTarget, parseSource, type TargetRequest } from './target.ts';

export interface ResolveRequest extends TargetRequest {
  source?: string;
  hold?: boolean;
}

export interface ResolvePlan extends FixPlan {
  branch: HeadBranch;
  source: Source;
  /** Nothing is pushed, and nothing is said on GitHub. */
  hold: boolean;
}

/** The preflight that `resolve` and `watch` share. The config is that of the user's checkout. */
export async function planResolve(kind: string, invocation: Invocation, request: ResolveRequest): Promise<ResolvePlan> {
  const named = parseSource(request.source);
  const target = await openTarget(invocation, request);
  const { root, objects } = target.project.repository;
  const config = loadConfig(root, invocation);
  const source = named ?? config.review_source.name;
  const roots = reviewRoots(target, config, invocation.cwd);
  const hold = request.hold === true || !config.watch.auto_push || !config.defaults.auto_commit;

  const branch = HeadBranch.of(target, config, invocation.signal);
  const head = await (hold ? branch.fetch() : branch.fetchToPush());
  if (!hold && source === 'coderabbit') await assertOneReviewPerPush(objects, head, config);
  const repository = await findRepositoryCheck(target.project.repository, config, head);
  return {
    kind,
    target,
    config,
    roots,
    head,
    branch,
    source,
    hold,
    fixer: { category: 'review', checks: { repository } },
  };
}
