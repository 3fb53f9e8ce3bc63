import { selectAgents } from '../../agents/profiles.ts';
import { activeSpecs, isArchived } from '../../documents/spec-location.ts';
import { commitRules } from '../../engine/committer.ts';
import type { RunInvocation } from '../../engine/run.ts';
import { assertWindowOpen } from '../../engine/run-window.ts';
import { remoteHead } from '../../git/fetch.ts';
import { connectGitHub } from '../../github/connect.ts';
import { findPullRequest } from '../../github/pull-requests.ts';
import type { QueueStarted } from '../../journal/delivery.ts';
import { newRunId } from '../../journal/run-folder.ts';
import { RoundfixError } from '../../system/errors.ts';
import { shellQuote } from '../../system/text.ts';
import { chooseReviewers, isReviewOmitted } from '../review/reviewers.ts';
import { findItemBranch } from './item-branch.ts';
import { type DeliveryPlan, planDelivery } from './plan.ts';
import { withQueue } from './queue.ts';

export interface StartRequest {
  names: readonly string[];
  merge: boolean;
  durationMs?: number;
  retries?: number;
  tokens?: number;
}

export interface StartedQueue {
  started: QueueStarted;
  /** Item branches that hold work from an earlier queue. */
  continuing: { slug: string; branch: string }[];
}

/** Records a new queue, once all is known to be in place for a night's work. It starts none of that work. */
export async function startQueue(invocation: RunInvocation, request: StartRequest): Promise<StartedQueue> {
  const { merge, durationMs, retries, tokens } = request;
  const plan = await planDelivery(invocation, request.names, merge);
  const { repository, stateDir } = plan.project;
  refuseBlocked(plan);
  refuseUnstaffed(plan, invocation);
  assertWindowOpen(stateDir);
  await commitRules(repository);
  const { remote, into } = await findTarget(plan, invocation);

  const specs = plan.specs.map(({ spec: { slug, folder, requires } }) => ({ slug, folder, requires }));
  const continuing: StartedQueue['continuing'] = [];
  for (const { slug } of specs) {
    const branch = await findItemBranch(repository, slug);
    if (branch) continuing.push({ slug, branch });
  }
  const deadline = durationMs === undefined ? undefined : new Date(Date.now() + durationMs).toISOString();
  const id = newRunId().replace('run', 'queue');
  const limits = { deadline, retries, tokens };
  const started = {
    type: 'queue-started',
    id,
    specs,
    source: plan.source,
    remote,
    into,
    merge,
    limits,
    choice: invocation.choice,
  } as const;
  await withQueue(stateDir, async (queue) => queue.record(started));
  return { started, continuing };
}

function refuseBlocked({ specs, shelf }: DeliveryPlan): void {
  const active = new Set(activeSpecs(shelf).map(({ slug }) => slug));
  for (const { spec, reasons } of specs) {
    const slug = shellQuote(spec.slug);
    if (reasons.length > 0) {
      throw new RoundfixError('preflight', `Spec "${spec.slug}" is blocked: ${reasons.join('; ')}`, {
        file: spec.folder,
        hint: `Commit an approved _authorization.md that lists each operation, and mend what \`roundfix spec check ${slug}\` finds.`,
      });
    }
    const unknown = spec.requires.find((required) => !active.has(required) && !isArchived(shelf, required));
    if (unknown !== undefined) {
      throw new RoundfixError('preflight', `Spec "${spec.slug}" requires "${unknown}", which is no known Spec`, {
        file: `${spec.folder}/_tasks.md`,
        hint: 'Correct `requires`; `roundfix spec list` shows the Specs.',
      });
    }
  }
}

function refuseUnstaffed({ specs, config }: DeliveryPlan, invocation: RunInvocation): void {
  const types = specs.flatMap(({ spec }) =>
    spec.tasks.filter(({ status }) => status !== 'completed').map(({ type }) => type),
  );
  for (const type of new Set(types)) selectAgents(config, invocation.env, invocation.choice ?? {}, type);
  if (!isReviewOmitted(config)) chooseReviewers(config, invocation);
}

/** Proves that both the remote and the API answer. */
async function findTarget(
  { project }: DeliveryPlan,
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
  return { remote, into };
}
