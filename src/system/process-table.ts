import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { isOutOfHandles } from './errors.ts';

interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  environment: string;
}

const hasProcfs = existsSync('/proc/self/stat');

/** A point in the life of the machine, after which processes may have started. */
export interface Moment {
  /** The last one that had been given out. */
  pid: number;
  /** As `performance.now()` tells it. */
  time: number;
}

export function thisMoment(): Moment {
  return { pid: hasProcfs ? Number(readProc('loadavg').split(' ').at(-1)) : 0, time: performance.now() };
}

/** Too short a time for pids to go all the way round, and few enough of them to try one by one. */
const RECENT = { ms: 1000, pids: 500 };

/** Live processes. Those older than `since` may be left out, which keeps the scan after a brief child short. */
export function listProcesses(since?: Moment): ProcessEntry[] {
  if (!hasProcfs) return listWithPs();
  const pids = (since && pidsSince(since)) ?? readdirSync('/proc').map(Number).filter(Number.isInteger);
  return pids.flatMap((pid) => {
    const stat = statFields(pid);
    if (!stat) return [];
    return { pid, parent: Number(stat[1]), group: Number(stat[2]), environment: readProc(`${pid}/environ`) };
  });
}

function pidsSince({ pid, time }: Moment): number[] | undefined {
  const now = thisMoment();
  const length = now.pid - pid;
  const isRecent = length > 0 && length <= RECENT.pids && now.time - time < RECENT.ms;
  if (!isRecent) return undefined;
  return Array.from({ length }, (_, index) => now.pid - index).filter((candidate) => existsSync(`/proc/${candidate}`));
}

/** What tells a process from a later one with the same pid; undefined when none is alive. */
export function processStart(pid: number): string | undefined {
  if (hasProcfs) {
    const stat = statFields(pid);
    return stat && `${readProc('sys/kernel/random/boot_id').trim()}/${stat[19]}`;
  }
  return /^[^Z\s]\S*\s+(.+)$/.exec(ps('-o', 'state=,lstart=', '-p', String(pid)).trim())?.[1];
}

/** The fields of /proc/<pid>/stat that follow the name, unless the process is gone or a zombie. */
function statFields(pid: number): string[] | undefined {
  const stat = readProc(`${pid}/stat`);
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return stat === '' || fields[0] === 'Z' || fields[0] === 'X' ? undefined : fields;
}

export function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch (error) {
    // Taken for a death, this would hand a live owner's lock to someone else.
    if (isOutOfHandles(error)) throw error;
    // The process has ended, or is someone else's.
    return '';
  }
}

function listWithPs(): ProcessEntry[] {
  const rows = ps('-axEww', '-o', 'pid=,ppid=,pgid=,state=,command=').matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ](.*)$/gm);
  return [...rows].map(([, pid, parent, group, rest]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    environment: rest ?? '',
  }));
}

function ps(...args: string[]): string {
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  return spawnSync('/bin/ps', args, { env, encoding: 'latin1', maxBuffer: 2 ** 28, timeout: 10_000 }).stdout ?? '';
}
