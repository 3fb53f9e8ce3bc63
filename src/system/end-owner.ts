import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, type Owner } from './lock.ts';
import { listProcesses } from './process-table.ts';
import { reap, send, TAG_VARIABLE } from './reap.ts';

const GRACE_MS = 5000;

/** Ends a lock's owner and all that it started, first by asking. Resolves to whether all are proven gone. */
export async function endOwner(owner: Owner): Promise<boolean> {
  if (owner.host !== hostname()) return false;
  const tag = `${owner.token}.`;
  // A process that dropped its tag is known by its group, which only its tagged relatives can tell us.
  const tagged = listProcesses().filter(({ environment }) => environment.includes(`${TAG_VARIABLE}=${tag}`));
  // A suspended process hears no SIGTERM until it is continued.
  for (const signals of [['SIGTERM', 'SIGCONT'], ['SIGKILL']] as const) {
    for (const signal of signals) if (isAlive(owner)) send(signal, [owner.pid]);
    for (const deadline = Date.now() + GRACE_MS; isAlive(owner) && Date.now() < deadline; ) await sleep(25);
  }
  return !isAlive(owner) && reap({ tag, groups: tagged.map(({ group }) => group) }, 0);
}
