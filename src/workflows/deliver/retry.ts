import { loadConfig } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { openProject, type Project } from '../../engine/project.ts';
import { isAncestor } from '../../git/branches.ts';
import { fastForward } from '../../git/fast-forward.ts';
import { fetchBranch } from '../../git/fetch.ts';
import { connectGitHub } from '../../github/connect.ts';
import type { Park, QueueItem, QueueState, Stage } from '../../journal/delivery.ts';
import { readRunState } from '../../journal/run-state.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { shellQuote } from '../../system/text.ts';
import { headOf } from './item-branch.ts';
import { limitReached } from './limits.ts';
import { itemOf, requireQueue } from './queue.ts';
import { postRetry } from './retry-inbox.ts';

export interface Retried {
  slug: string;
  blocker: string;
  stage: Stage;
  /** Tasks that are on the item's branch already, and are not run again. */
  carried: { run: string; tasks: string[] }[];
}

/** Puts a parked item back in the queue, for its owner or the next one to take on. */
export async function retryItem(invocation: Invocation, slug: string): Promise<Retried> {
  const project = await openProject(invocation);
  const { repository, stateDir } = project;
  const state = requireQueue(stateDir);
  const { id, remote, into } = state.started;
  const item = itemOf(state, slug);
  const { blocker } = requireRetriable(loadConfig(repository.root, invocation), stateDir, state, item);
  await connectGitHub(repository, invocation);

  const head = await pullItemBranch(project, state, item, invocation.signal);
  const hasMoved = head !== item.head;
  // A person may have merged the target branch in, and what came with it is not this item's to review.
  const base = hasMoved ? await fetchBranch(repository, { remote, branch: into }, invocation.signal) : undefined;
  const stage = stageToRetry(item, hasMoved);
  postRetry(stateDir, { queue: id, blocker, event: { type: 'delivery-stage', slug, stage, base, head, retry: true } });
  return { slug, blocker, stage, carried: stage === 'running' ? carriedTasks(project, item) : [] };
}

function requireRetriable(config: Config, stateDir: string, state: QueueState, item: QueueItem): Park {
  const { slug, park, stage, retries } = item;
  const anew = `Begin a new queue with \`roundfix deliver start ${shellQuote(slug)}\`.`;
  if (!park)
    throw new RoundfixError('preflight', `${slug} is ${stage}, not parked`, { hint: 'See `roundfix deliver status`.' });
  const allowed = state.started.limits.retries ?? Number.POSITIVE_INFINITY;
  const spent =
    retries >= allowed
      ? `${slug} has had the ${allowed} retry(s) that the queue allows`
      : limitReached(config, stateDir, state, item)?.why;
  if (spent) throw new RoundfixError('preflight', spent, { hint: anew });
  return park;
}

/** The item branch's head, with whatever was pushed to its pull request. */
async function pullItemBranch(
  { repository }: Project,
  { started }: QueueState,
  item: QueueItem,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { branch, pullRequest } = item;
  if (branch === undefined) return undefined;
  const local = await headOf(repository, branch);
  const pushed = pullRequest && (await fetchBranch(repository, { remote: started.remote, branch }, signal));
  if (!pushed || (await isAncestor(repository, pushed, local))) return local;
  if ((await fastForward(repository, branch, pushed)).kind === 'done') return pushed;
  throw new RoundfixError('preflight', `${branch} here and on ${started.remote} have diverged`, {
    hint: `Join them with \`git switch ${branch} && git pull --no-rebase ${started.remote} ${branch}\`.`,
  });
}

/** Whatever a person has added since the review is reviewed and checked like the rest. */
function stageToRetry({ stage, park }: QueueItem, hasMoved: boolean): Stage {
  if (stage === 'queued' || stage === 'running') return stage;
  if (hasMoved) return 'reviewing';
  if (park?.blocker === 'pull-request-closed' || park?.blocker === 'review-stale') return 'publishing';
  return stage === 'merging' ? 'checking' : stage;
}

function carriedTasks({ stateDir }: Project, { runs }: QueueItem): Retried['carried'] {
  return runs.flatMap((run) => {
    const { started, items } = readRunState(stateDir, run);
    const tasks = [...items].filter(([, { settled }]) => settled?.commit).map(([id]) => id);
    return started?.kind === 'implement' && tasks.length > 0 ? { run, tasks } : [];
  });
}
