import { loadConfig } from '../../config/load.ts';
import { endingOf } from '../../engine/halt.ts';
import { notify } from '../../engine/notify.ts';
import { openProject } from '../../engine/project.ts';
import type { RunInvocation } from '../../engine/run.ts';
import { assertWindowOpen } from '../../engine/run-window.ts';
import { connectGitHub } from '../../github/connect.ts';
import { type QueueItem, queueFiles } from '../../journal/delivery.ts';
import { admit } from './admit.ts';
import { awaitChecks, merge, mergedAlready, publish } from './github-stages.ts';
import { configWithin, limitReached, untilDeadline } from './limits.ts';
import { archive, gate, review, runSpec } from './local-stages.ts';
import { type Queue, requireQueue, withQueue } from './queue.ts';
import { type QueueStatus, statusOf } from './status.ts';
import { type Delivery, hasBranch, park, type Step } from './step.ts';

const STAGES = {
  running: runSpec,
  reviewing: review,
  archiving: archive,
  gating: gate,
  publishing: publish,
  checking: awaitChecks,
  merging: merge,
};

/** Owns the queue, and takes each item as far as it will go. A parked item holds up only those that require it. */
export async function workQueue(invocation: RunInvocation): Promise<QueueStatus> {
  const project = await openProject(invocation);
  const { repository, stateDir } = project;
  requireQueue(stateDir);
  const config = loadConfig(repository.root, invocation);
  const { api } = await connectGitHub(repository, invocation);

  const state = await withQueue(stateDir, async (queue) => {
    const { started } = queue.state;
    const choice = Object.values(invocation.choice ?? {}).some(Boolean) ? invocation.choice : started.choice;
    const delivery = { project, config, api, queue: started, invocation: { ...invocation, choice } };
    for (const { slug } of started.specs) await deliver(delivery, queue, slug);
    return queue.state;
  });
  const status = statusOf(stateDir, state);
  const parked = state.items.filter((item) => item.park).map(({ slug }) => slug);
  const ending =
    parked.length === 0
      ? ({ outcome: 'Clean' } as const)
      : ({ outcome: 'Unresolved', reason: `parked: ${parked.join(', ')}` } as const);
  const started = {
    run: state.started.id,
    kind: 'deliver',
    target: state.items.map(({ slug }) => slug).join(' '),
    checkout: repository.root,
  };
  const ended = { type: 'run-ended', ...ending, next: 'roundfix deliver status' } as const;
  await notify(config.notify, { started, ended, consoleLog: queueFiles(stateDir).console }, invocation);
  return status;
}

async function deliver(delivery: Delivery, queue: Queue, slug: string): Promise<void> {
  const take = (step: Step): void => {
    queue.record(
      'stage' in step ? { type: 'delivery-stage', slug, ...step } : { type: 'delivery-parked', slug, ...step },
    );
    delivery.invocation.note(
      'stage' in step ? `${slug}: ${step.stage}` : `${slug}: parked (${step.blocker}): ${step.why}`,
    );
  };
  const unparked = await reconsider(delivery, queue.item(slug));
  if (unparked) take(unparked);
  for (let item = queue.item(slug); item.stage !== 'merged' && !item.park; item = queue.item(slug)) {
    // A closed window is no fault of the item's, so it ends the owner and leaves the queue as it stands.
    if (item.stage === 'queued' || item.stage === 'running') assertWindowOpen(delivery.project.stateDir);
    take(await advance(delivery, queue, item));
  }
}

/** Two things end a park with no retry: a prerequisite being merged, and a person merging the pull request. */
async function reconsider(delivery: Delivery, item: QueueItem): Promise<Step | undefined> {
  if (item.park?.blocker === 'prerequisite-unmerged') return { stage: 'queued' };
  return item.park && item.pullRequest && hasBranch(item) ? mergedAlready(delivery, item) : undefined;
}

async function advance(delivery: Delivery, queue: Queue, item: QueueItem): Promise<Step> {
  const { project, invocation } = delivery;
  const { slug, stage } = item;
  const limit = limitReached(project.stateDir, queue.state, item);
  if (limit) return limit;

  const watch: RunInvocation['watch'] = (run, files) => {
    queue.record({ type: 'delivery-run', slug, run });
    return invocation.watch?.(run, files) ?? { observe() {}, close() {} };
  };
  const act = (signal: AbortSignal): Promise<Step> => {
    const config = configWithin(delivery.config, project.stateDir, queue.state);
    const bounded = { ...delivery, config, invocation: { ...invocation, signal, watch } };
    return stage === 'queued' || stage === 'merged' || !hasBranch(item)
      ? admit(bounded, item)
      : STAGES[stage](bounded, item);
  };
  try {
    return await (stage === 'running' || stage === 'reviewing'
      ? untilDeadline(queue.state, invocation.signal, act)
      : act(invocation.signal));
  } catch (error) {
    invocation.signal.throwIfAborted();
    const { outcome, reason = outcome, next } = endingOf(error);
    if (outcome !== 'BudgetExceeded') return park(item, 'delivery-error', next ? `${reason} (${next})` : reason);
    return limitReached(project.stateDir, queue.state, item) ?? park(item, 'run-budget-exceeded', reason);
  }
}
