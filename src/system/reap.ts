import { setTimeout as sleep } from 'node:timers/promises';
import { listProcesses, type Moment } from './process-table.ts';

/** Every child carries a tag in this variable, by which it is found even after it has left its process group. */
export const TAG_VARIABLE = 'ROUNDFIX_PROCESS_TAG';

interface Family {
  /** The start of the tag that its members inherit. */
  tag: string;
  groups?: readonly number[];
}

const POLL_MS = 25;
const KILL_ROUNDS = 80;

/** Ends a family of processes: SIGTERM, then SIGKILL after `graceMs`. Resolves to whether all are proven gone. */
export async function reap(family: Family, graceMs = 1500): Promise<boolean> {
  let members = findMembers(family, []);
  send('SIGTERM', members);
  for (const deadline = Date.now() + graceMs; members.length > 0 && Date.now() < deadline; ) {
    await sleep(POLL_MS);
    members = findMembers(family, members);
  }
  for (let round = 0; members.length > 0 && round < KILL_ROUNDS; round++) {
    send('SIGKILL', members);
    await sleep(POLL_MS);
    members = findMembers(family, members);
  }
  return members.length === 0;
}

/** Whether a child that started after `since`, and has exited, left anything running in its `group` or with its tag. */
export function hasStragglers(tag: string, group: number, since: Moment): boolean {
  // The group's leader is the child itself, or the shell that started it.
  return findMembers({ tag, groups: [group] }, [], since).some((pid) => pid !== group);
}

/** `known` members are kept, since one that dropped its tag is lost from sight once its parent has died. */
function findMembers({ tag, groups = [] }: Family, known: number[], since?: Moment): number[] {
  const table = listProcesses(since).filter(({ pid }) => pid !== process.pid);
  const members = new Set<number>();
  for (const { pid, group, environment } of table) {
    if (known.includes(pid) || groups.includes(group) || environment.includes(`${TAG_VARIABLE}=${tag}`))
      members.add(pid);
  }
  for (const member of members) {
    for (const { pid, parent } of table) if (parent === member) members.add(pid);
  }
  return [...members];
}

export function send(signal: NodeJS.Signals, pids: number[]): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It ended in the meantime.
    }
  }
}
