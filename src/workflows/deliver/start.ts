import { selectAgents } from '../../agents/profiles.ts';
import { commitRules } from '../../engine/commit-rules.ts';
import type { RunInvocation } from '../../engine/run.ts';
import { assertWindowOpen } from '../../engine/run-window.ts';
import { remoteHead } from '../../git/fetch.ts';
import { readBranchRules } from '../../github/branch-rules.ts';
import { connectGitHub } from '../../github/connect.ts';
import { chooseMergeMethod } from '../../github/merge.ts';
import { findPullRequest } from '../../github/pull-requests.ts';
import { newRunId } from '../../journal/run-folder.ts';
import { RoundfixError } from '../../system/errors.ts';
import { chooseReviewers, isReviewOmitted } from '../review/reviewers.ts';
import { branchWithWork } from './item-branch.ts';
import { type DeliveryPlan, planDelivery } from './plan.ts';
import { withQueue } from './queue.ts';
import { fetchTarget } from './target-branch.ts';

interface StartRequest {
  names: readonly string[];
  merge: boolean;
  foreground: boolean;
  durationMs?: number;
  retries?: number;
  tokens?: number;
}

/**
 * Records a new queue, once all is known to be in place for a night's work, and starts none of that work.
 * Returns the item branches that hold work from an earlier queue.
 */
export async function startQueue(
  invocation: RunInvocation,
  request: StartRequest,
): Promise<{ slug: string; branch: string }[]> {
  const { merge, foreground, durationMs, retries, tokens } = request;
  const plan = await planDelivery(invocation, request.names, merge);
  const { repository, stateDir } = plan.project;
  refuseBlocked(plan);
  refuseUnstaffed(plan, invocation);
  assertWindowOpen(stateDir);
  await commitRules(repository);
  const { remote, into } = await findTarget(plan, merge, invocation);
  const tip = await fetchTarget({ ...plan, queue: { remote, into }, invocation });

  const specs = plan.specs.map(({ spec: { slug, folder, requires } }) => ({ slug, folder, requires }));
  const continuing = [];
  for (const { slug } of specs) {
    const branch = await branchWithWork(repository, slug, tip);
    if (branch) continuing.push({ slug, branch });
  }
  const deadline = durationMs === undefined ? undefined : new Date(Date.now() + durationMs).toISOString();
  const { choice, fullAccess } = invocation;
  const id = newRunId().replace('run', 'queue');
  const terms = { remote, into, merge, limits: { deadline, retries, tokens }, choice, fullAccess, foreground };
  await withQueue(stateDir, async (queue) =>
    queue.record({ type: 'queue-started', id, specs, source: plan.source, ...terms }),
  );
  await warnOfSurprises(plan, { into, tip }, invocation);
  return continuing;
}

/** Said now, since by morning it would only be a parked item, or the wrong work merged. */
async function warnOfSurprises(
  { project, specs, source }: DeliveryPlan,
  { into, tip }: { into: string; tip: string },
  { note }: RunInvocation,
): Promise<void> {
  const { objects } = project.repository;
  for (const { spec, errorCodes } of specs) {
    const [ours, theirs] = await Promise.all([source, tip].map((commit) => objects.find(`${commit}:${spec.folder}`)));
    if (theirs && theirs.id !== ours?.id)
      note(`warning: ${spec.folder} on the remote's ${into} differs from yours, and it is the one that is delivered`);
    else if (errorCodes.length > 0)
      note(`warning: ${spec.slug} will be parked if spec check still finds ${errorCodes.join(', ')} at its turn`);
  }
}

/** What `spec check` finds is no refusal: an earlier item may bring what it lacks, so it is checked when its turn comes. */
function refuseBlocked({ specs }: DeliveryPlan): void {
  const blocked = specs.filter(({ refusals }) => refusals.length > 0);
  if (blocked.length === 0) return;
  const lines = blocked.map(({ spec, refusals }) => `Spec "${spec.slug}" is blocked: ${refusals.join('; ')}`);
  throw new RoundfixError('preflight', lines.join('\n'), {
    hint: 'Commit an approved _authorization.md that lists each operation, and a sound `requires`. `roundfix deliver plan` checks both.',
  });
}

function refuseUnstaffed({ specs, config }: DeliveryPlan, invocation: RunInvocation): void {
  const types = specs.flatMap(({ spec }) =>
    spec.tasks.filter(({ status }) => status !== 'completed').map(({ type }) => type),
  );
  for (const type of new Set(types)) selectAgents(config, invocation.env, invocation.choice ?? {}, type);
  if (!isReviewOmitted(config)) chooseReviewers(config, invocation);
}

/** Proves that both the remote and the API answer, and that there is a way to merge. */
async function findTarget(
  { project, config }: DeliveryPlan,
  merge: boolean,
  invocation: RunInvocation,
): Promise<{ remote: string; into: string }> {
  const { api, remote } = await connectGitHub(project.repository, invocation);
  const into = remote && (await remoteHead(project.repository, remote, invocation.signal));
  if (!remote || !into) {
    throw new RoundfixError('preflight', remote ? `${remote} has no default branch` : 'this repository has no remote', {
      hint: 'Add the GitHub repository as `origin`, and push the default branch to it.',
    });
  }
  await findPullRequest(api, into);
  const rules = merge && (await readBranchRules(api, into));
  if (rules && !rules.hasMergeQueue) await chooseMergeMethod(api, rules, config);
  return { remote, into };
}
