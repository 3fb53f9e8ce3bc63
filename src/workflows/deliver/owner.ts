import { setTimeout as sleep } from 'node:timers/promises';
import { openProject } from '../../engine/project.ts';
import { connectGitHub } from '../../github/connect.ts';
import { type QueueStarted, queueFiles } from '../../journal/delivery.ts';
import { startDetached } from '../../system/detach.ts';
import { endOwner } from '../../system/end-owner.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { processStart } from '../../system/process-table.ts';
import { liveOwner, requireQueue, withQueue } from './queue.ts';

export interface DetachedOwner {
  queue: string;
  pid: number;
  consoleLog: string;
  limits: QueueStarted['limits'];
}

/** Starts an owner that outlives us, and returns once it holds the queue, or has already finished with it. */
export async function detachOwner(invocation: Invocation, flags: readonly string[]): Promise<DetachedOwner> {
  const { repository, stateDir } = await openProject(invocation);
  const { id, limits } = requireQueue(stateDir).started;
  // What the owner would refuse is refused here, where someone can see it.
  await connectGitHub(repository, invocation);
  await withQueue(stateDir, async () => {});

  const consoleLog = queueFiles(stateDir).console;
  const args = ['deliver', 'resume', '--foreground', ...flags];
  const pid = startDetached({ args, cwd: repository.root, env: invocation.env }, consoleLog);
  if (pid === undefined)
    throw new RoundfixError('infrastructure', 'the owner could not be started', { hint: 'Pass --foreground.' });
  while (!liveOwner(stateDir) && processStart(pid)) await sleep(20, undefined, { signal: invocation.signal });
  return { queue: id, pid, consoleLog, limits };
}

/** Returns the pid of the owner that was stopped, if there was one. Its work is kept for `resume`. */
export async function stopOwner(invocation: Invocation): Promise<number | undefined> {
  const owner = liveOwner((await openProject(invocation)).stateDir);
  if (!owner || (await endOwner(owner))) return owner?.pid;
  throw new RoundfixError('failed', `the exit of pid ${owner.pid} on ${owner.host} could not be proven`, {
    hint: 'Run `roundfix deliver stop` on that host, as the user who started it.',
  });
}
