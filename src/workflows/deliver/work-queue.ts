import { hasAgentFlags } from '../../agents/profiles.ts';
import { loadConfig } from '../../config/load.ts';
import { endingOf, type RunEnding } from '../../engine/halt.ts';
import { notify } from '../../engine/notify.ts';
import { openProject } from '../../engine/project.ts';
import { Rules } from '../../engine/rules.ts';
import type { RunInvocation } from '../../engine/run.ts';
import { assertWindowOpen } from '../../engine/run-window.ts';
import { connectGitHub } from '../../github/connect.ts';
import { onFault } from '../../github/failure.ts';
import { type QueueItem, type QueueStarted, type QueueState, queueFiles } from '../../journal/delivery.ts';
import { admit } from './admit.ts';
import { awaitChecks } from './check-stage.ts';
import { configWithin, limitReached, untilDeadline } from './limits.ts';
import { archive, gate, review, runSpec } from './local-stages.ts';
import { merge } from './merge-stage.ts';
import { mergedAlready } from './obstacle.ts';
import { publish } from './publish-stage.ts';
import { itemOf, type Queue, requireQueue, withQueue } from './queue.ts';
import { collectRetries, waitingRetries } from './retry-inbox.ts';
import { type QueueStatus, statusOf } from './status.ts';
import { type Delivery, hasBranch, park, type RunSetting, type Step } from './step.ts';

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
export async function workQueue(typed: RunInvocation): Promise<QueueStatus> {
  const project = await openProject(typed);
  const invocation = { ...typed, rules: new Rules(project) };
  const { repository, stateDir } = project;
  let state = requireQueue(stateDir);
  const config = loadConfig(repository.root, invocation);
  const { api } = await connectGitHub(repository, invocation);

  // The inbox is looked at after the lock is given up, so a retry always finds this owner coming back, or none.
  do {
    state = await withQueue(stateDir, async (queue) => {
      const { started } = queue.state;
      const delivery = { project, config, api, queue: started, invocation: withAgentsOf(started, invocation) };
      for (const { slug } of started.specs) await deliver(delivery, queue, slug);
      return queue.state;
    });
  } while (waitingRetries(stateDir, state).length > 0);
  await announceEnd({ project, config, invocation }, state);
  return statusOf(stateDir, state);
}

/** An owner that is given no agent flags goes on with those that the queue began with. */
function withAgentsOf({ choice, fullAccess }: QueueStarted, invocation: RunInvocation): RunInvocation {
  if (hasAgentFlags(invocation.choice)) return invocation;
  return { ...invocation, choice, fullAccess: invocation.fullAccess || fullAccess };
}

function announceEnd({ project, config, invocation }: RunSetting, state: QueueState): Promise<void> {
  const slugs = (items: QueueItem[]): string[] => items.map(({ slug }) => slug);
  const parked = slugs(state.items.filter((item) => item.park));
  const target = slugs(state.items).join(' ');
  const started = { run: state.started.id, kind: 'deliver', target, checkout: project.repository.root };
  const ending: RunEnding =
    parked.length === 0 ? { outcome: 'Clean' } : { outcome: 'Unresolved', reason: `parked: ${parked.join(', ')}` };
  const ended = { type: 'run-ended', ...ending, next: 'roundfix deliver status' } as const;
  return notify(config.notify, { started, ended, consoleLog: queueFiles(project.stateDir).console }, invocation);
}

async function deliver(delivery: Delivery, queue: Queue, slug: string): Promise<void> {
  const { project, invocation } = delivery;
  const current = (): QueueItem => itemOf(queue.state, slug);
  const take = (step: Step): void => {
    if ('stage' in step) queue.record({ type: 'delivery-stage', slug, ...step });
    else queue.record({ type: 'delivery-parked', slug, ...step });
    invocation.note(`${slug}: ${'stage' in step ? step.stage : `parked (${step.blocker}): ${step.why}`}`);
  };
  collectRetries(project.stateDir, queue.state, (retry) => queue.record(retry));
  const unparked = await reconsider(delivery, current());
  if (unparked) take(unparked);
  for (let item = current(); item.stage !== 'merged' && !item.park; item = current()) {
    // A closed window is no fault of the item's, so it ends the owner and leaves the queue as it stands.
    if (item.stage === 'queued' || item.stage === 'running') assertWindowOpen(project.stateDir);
    take(await advance(delivery, queue, item));
  }
}

/** Two things end a park with no retry: a prerequisite being merged, and a person merging the pull request. */
async function reconsider(delivery: Delivery, item: QueueItem): Promise<Step | undefined> {
  if (item.park?.blocker === 'prerequisite-unmerged') return { stage: 'queued' };
  if (!item.park || !item.pullRequest || !hasBranch(item)) return undefined;
  return mergedAlready(delivery, item).catch(
    onFault(({ message }) => void delivery.invocation.note(`warning: ${item.slug} stays parked: ${message}`)),
  );
}

async function advance(delivery: Delivery, queue: Queue, item: QueueItem): Promise<Step> {
  const { project, invocation } = delivery;
  const { slug, stage } = item;
  const limit = limitReached(delivery.config, project.stateDir, queue.state, item);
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
    return (
      limitReached(delivery.config, project.stateDir, queue.state, item) ?? park(item, 'run-budget-exceeded', reason)
    );
  }
}
