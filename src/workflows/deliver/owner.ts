import { setTimeout as sleep } from 'node:timers/promises';
import { loadConfig } from '../../config/load.ts';
import { openProject } from '../../engine/project.ts';
import { connectGitHub } from '../../github/connect.ts';
import { type QueueStarted, queueFiles } from '../../journal/delivery.ts';
import { startDetached } from '../../system/detach.ts';
import { endOwner } from '../../system/end-owner.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { processStart } from '../../system/process-table.ts';
import { liveOwner, requireQueue } from './queue.ts';

export interface QueueOwner {
  queue: string;
  pid: number;
  consoleLog: string;
  limits: QueueStarted['limits'];
}

/** Whether a retry should hand the queue to a background process: a live owner, or one in place of the last. */
export async function worksInBackground(invocation: Invocation): Promise<boolean> {
  const { stateDir } = await openProject(invocation);
  return liveOwner(stateDir) !== undefined || !requireQueue(stateDir).started.foreground;
}

/** The live owner, or else a new one that outlives us. Returns once it holds the queue, or has finished with it. */
export async function ensureOwner(invocation: Invocation, flags: readonly string[]): Promise<QueueOwner> {
  const { repository, stateDir } = await openProject(invocation);
  const { id: queue, limits } = requireQueue(stateDir).started;
  const consoleLog = queueFiles(stateDir).console;
  const live = liveOwner(stateDir);
  if (live) {
    invocation.note(
      `The queue has an owner already, pid ${live.pid}${flags.length > 0 ? ', which keeps its own agent flags' : ''}.`,
    );
    return { queue, pid: live.pid, consoleLog, limits };
  }

  // What the owner would refuse is refused here, where someone can see it.
  loadConfig(repository.root, invocation);
  await connectGitHub(repository, invocation);
  const args = ['deliver', 'resume', '--foreground', ...flags];
  const pid = startDetached({ args, cwd: repository.root, env: invocation.env }, consoleLog);
  if (pid === undefined)
    throw new RoundfixError('infrastructure', 'the owner could not be started', { hint: 'Pass --foreground.' });
  while (!liveOwner(stateDir) && processStart(pid)) await sleep(20, undefined, { signal: invocation.signal });
  return { queue, pid, consoleLog, limits };
}

/** Returns the pid of the owner that was stopped, if there was one. Its work is kept for `resume`. */
export async function stopOwner(invocation: Invocation): Promise<number | undefined> {
  const owner = liveOwner((await openProject(invocation)).stateDir);
  if (!owner || (await endOwner(owner))) return owner?.pid;
  throw new RoundfixError('failed', `the exit of pid ${owner.pid} on ${owner.host} could not be proven`, {
    hint: 'Run `roundfix deliver stop` on that host, as the user who started it.',
  });
}
